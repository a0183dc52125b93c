#include "app/supervisor/crash_notes.hpp"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <ucontext.h>
#include <unistd.h>

#include "fault/record.hpp"

namespace ks {
namespace {

void* instruction_of([[maybe_unused]] const ucontext_t& context) {
  // NOLINTBEGIN(performance-no-int-to-ptr): registers are given as integers
#if defined(__x86_64__)
  return reinterpret_cast<void*>(context.uc_mcontext.gregs[REG_RIP]);
#elif defined(__aarch64__)
  return reinterpret_cast<void*>(context.uc_mcontext.pc);
#else
  return nullptr;
#endif
  // NOLINTEND(performance-no-int-to-ptr)
}

void on_crash(int signal, siginfo_t* info, void* context) {
  FlightRecord& record = flight_record();
  record.signal_was_sent = info->si_code <= 0 && info->si_pid != getpid();
  if (info->si_code > 0) record.crash_address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  if (record.running == Running::cpu_kernel) {
    prctl(PR_SET_DUMPABLE, 0);  // a core dump would take seconds, after each slip in a kernel
  } else if (Dl_info library{};
             dladdr(instruction_of(*static_cast<ucontext_t*>(context)), &library) != 0) {
    const std::string_view file = library.dli_fname;
    record.crashed_in = file.substr(file.rfind('/') + 1);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void note_crashes() {
  struct sigaction action{};
  action.sa_sigaction = on_crash;
  action.sa_flags = SA_SIGINFO;
  for (const int signal : crash_signals) sigaction(signal, &action, nullptr);
}

}  // namespace ks
