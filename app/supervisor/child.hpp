#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <optional>

#include "core/handle.hpp"
#include "fault/fault.hpp"

namespace ks {

/// A fork of this process. It dies with its parent, and gets the signals that would end that.
class Child : Pinned {
 public:
  struct End {
    std::optional<Fault> fault;
    int status = 0;  // from waitpid, where there is no fault
    std::chrono::steady_clock::time_point noticed = std::chrono::steady_clock::now();

    /// Dies of the same signal, or returns the same exit code.
    [[nodiscard]] int pass_on() const;
  };

  /// Returns in both processes.
  Child();
  ~Child();

  [[nodiscard]] bool is_this_process() const { return pid_ == 0; }

  /// Kills it once one piece of its work has run for `deadline_seconds`, unless that is 0.
  End wait(double deadline_seconds);

 private:
  End kill_for(Fault fault) const;

  sigset_t awaited_{};
  sigset_t usual_mask_{};
  pid_t pid_ = 0;
};

/// Makes this process the parent of whatever a child leaves running.
void adopt_orphans();
/// Gives those a moment to end.
void wait_for_orphans();

}  // namespace ks
