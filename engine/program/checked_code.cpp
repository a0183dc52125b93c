#include "program/checked_code.hpp"

#include "compile/compile.hpp"
#include "core/log.hpp"
#include "fault/bad_access.hpp"
#include "fault/watchdog.hpp"
#include "program/transfer.hpp"
#include "source/lexer.hpp"

namespace ks {
namespace {

using namespace std::chrono_literals;

/// Checked code is several times slower, and must neither stall the window nor meet the deadline.
constexpr std::chrono::duration<double> longest_checked_launch = 500ms;
/// Controls are not checked again where it takes longer, or dragging one would stutter.
constexpr auto slow_check = 100ms;
constexpr std::size_t keys_remembered = 64;

/// A block of 1024 threads can have this many each.
constexpr int registers_for_any_block = 64;

/// No more than lets every kernel run in the blocks that its real code runs in.
int register_limit(const Compiled& compiled) {
  if (compiled.kernels.empty()) return registers_for_any_block;
  return std::max(registers_for_any_block,
                  std::ranges::min(compiled.kernels, {}, &KernelFigures::registers).registers);
}

/// Most per-pixel kernels touch memory only through ks::Pixel, which clamps. They are spared the
/// second compile. The tables and local arrays of a file without any index are those of sinf.
bool has_own_access(const ProgramInfo& info, std::span<const AccessSite> sites) {
  const LexedSource lexed = lex(info.source);
  const auto indexes = [](Tokens tokens) {
    return std::ranges::count(tokens, "[", &Token::text) > 0;
  };
  const bool may_index = info.files.size() > 1 || indexes(lexed.tokens) ||
                         std::ranges::any_of(lexed.directives, indexes, &Directive::tokens);
  return std::ranges::any_of(sites, [&](const AccessSite& site) {
    const bool may_be_math = site.read_only || site.space == AccessSite::Space::local;
    return !site.in_kernel_header && (may_index || !may_be_math);
  });
}

/// Recursion and virtual calls get a fixed stack, and the checks can take a call's share from 16
/// bytes to 40.
class LargerStack : Pinned {
 public:
  LargerStack() {
    check_cuda(cudaDeviceGetLimit(&bytes_, cudaLimitStackSize), "query the stack's size");
    check_cuda(cudaDeviceSetLimit(cudaLimitStackSize, 4 * bytes_),
               "make room on the stack for the memory checks");
  }
  ~LargerStack() { warn_cuda(cudaDeviceSetLimit(cudaLimitStackSize, bytes_), "shrink the stack"); }

 private:
  std::size_t bytes_ = 0;
};

}  // namespace

std::shared_ptr<CheckedCode> CheckedCode::load(const ProgramInfo& info, MemoryChecks when,
                                               const CudaDevice& device) {
  if (when == MemoryChecks::off) return nullptr;
  try {
    Instrumented code = instrument(info.compiled->ptx, info.files);
    if (!info.analysis && !has_own_access(info, code.sites)) return nullptr;
    return std::make_shared<CheckedCode>(info, when, std::move(code), device);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::failed) throw;
    const std::string problem =
        fmt::format("'{}' cannot have memory checks: {}", info.name, error.what());
    if (when == MemoryChecks::every) fail("{}", problem);
    log(LogLevel::warning, problem);
    return nullptr;
  }
}

CheckedCode::CheckedCode(const ProgramInfo& info, MemoryChecks when, Instrumented code,
                         const CudaDevice& device)
    : name_(info.name),
      fingerprint_(fingerprint(info.source)),
      when_(when),
      sites_(std::move(code.sites)),
      has_calls_(code.has_calls),
      library_(code.ptx, device, register_limit(*info.compiled)),
      allow_kernel_(library_.kernel("kernelscope_allow")),
      state_(reinterpret_cast<checks::State*>(library_.variable("kernelscope_state").data())) {
  const std::span<std::byte> table = library_.variable(variable_ranges_symbol);
  variables_ = download<checks::Range>(table.data(), table.size() / sizeof(checks::Range),
                                       cudaStreamPerThread);
  check_cuda(cudaDeviceGetAttribute(&reserved_shared_bytes_,
                                    cudaDevAttrReservedSharedMemoryPerBlock, device.index),
             "query the device");
}

CheckedCode::Key::Key(const FrameInputs& frame)
    : setup(Size{frame.target.width, frame.target.height}, frame.target.format, frame.target.pitch,
            frame.target.pixels != nullptr, frame.input, frame.shape),
      values({frame.controls.begin(), frame.controls.end()}, frame.moment.mouse.x,
             frame.moment.mouse.y, frame.moment.mouse_down) {}

bool CheckedCode::is_due(const Key& key) const {
  return checks_every_frame() || std::ranges::none_of(passed_, [&](const Key& passed) {
           return passed.setup == key.setup && (is_slow_ || passed.values == key.values);
         });
}

void CheckedCode::warn_once(std::string_view problem) {
  if (!std::exchange(warned_, true)) log(LogLevel::warning, fmt::format("'{}' {}", name_, problem));
}

void CheckedCode::if_due(const FrameInputs& frame, bool is_final,
                         const std::function<void()>& check) {
  const std::scoped_lock lock(mutex_);
  Key key(frame);
  if (!is_due(key)) return;
  try {
    check();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory || checks_every_frame()) throw;
    warn_once("runs unchecked, as the GPU has no memory to spare for the checks");
  }
  if (!is_final) return;
  // The first frame is no guide, with its passes that run once.
  is_slow_ = !passed_.empty() && last_run_ > slow_check;
  if (passed_.size() == keys_remembered) passed_.pop_front();
  passed_.push_back(std::move(key));
}

checks::Finding CheckedCode::launch_and_wait(Pass& pass, cudaStream_t stream) const {
  std::chrono::duration<double> allowed = 24h;
  if (!checks_every_frame()) {
    allowed = std::min(longest_checked_launch, launch_deadline().value_or(allowed) / 2);
  }
  Pass allow{.name = "allow", .kernel = allow_kernel_};
  allow.arguments.add<std::uint64_t>(static_cast<std::uint64_t>(allowed / 1ns));
  WatchedLaunches watched(stream);
  watched.before_lone(pass.name, stage_info(pass.stage).name);
  launch_untimed(allow, stream);
  launch_untimed(pass, stream);
  watched.after(pass.name, stage_info(pass.stage).name, false);
  return download<checks::Finding>(&state_->finding, 1, stream).front();
}

bool CheckedCode::run(std::span<Pass> passes, Reach reach, const FrameInputs& frame, int number) {
  const NvtxRange range("memory checks");
  cudaStream_t stream = frame.context.stream();
  std::ranges::copy(variables_, std::back_inserter(reach.ranges));
  const auto table = std::as_bytes(std::span(reach.ranges));
  if (table.size() > range_capacity_) {
    ranges_ = allocate_device(table.size());
    range_capacity_ = table.size();
  }
  upload(ranges_.get(), table, stream);
  const checks::State state{static_cast<const checks::Range*>(ranges_.get()),
                            static_cast<std::uint32_t>(reach.ranges.size()),
                            static_cast<std::uint32_t>(reserved_shared_bytes_), reach.surface};
  upload(state_, std::as_bytes(std::span(&state, 1)), stream);
  std::optional<LargerStack> stack;
  if (has_calls_) stack.emplace();

  finish(stream);
  const auto started = std::chrono::steady_clock::now();
  for (Pass& pass : passes) {
    const checks::Finding finding = launch_and_wait(pass, stream);
    last_run_ = std::chrono::steady_clock::now() - started;
    if (finding.problem == checks::Problem::none) continue;
    if (finding.problem == checks::Problem::out_of_time) {
      warn_once("is too slow to be checked whole; --memory-checks every has no limit");
      return false;
    }
    throw BadAccess(finding, sites_.at(finding.site),
                    {name_, pass.name, fingerprint_, frame.target.format, number, reach.surface});
  }
  return true;
}

}  // namespace ks
