#pragma once

#include <future>
#include <optional>
#include <thread>

namespace ks {

/// Work on another thread, so that the window goes on drawing. It is cancelled with its owner.
template <typename Result>
class BackgroundJob {
 public:
  /// Calls `work(stop_token)`. Any earlier work is cancelled, and its result dropped.
  template <typename Work>
  void start(Work work) {
    std::packaged_task<Result(std::stop_token)> task(std::move(work));
    result_ = task.get_future();
    thread_ = std::jthread(std::move(task));
  }

  [[nodiscard]] bool busy() const { return result_.valid(); }
  void cancel() { thread_.request_stop(); }

  /// Cancels the work, and drops its result.
  void abandon() {
    cancel();
    result_ = {};
  }
  [[nodiscard]] bool cancelled() const { return thread_.get_stop_token().stop_requested(); }

  /// The result, once. Throws what the work threw.
  std::optional<Result> take(std::chrono::milliseconds patience = {}) {
    if (!busy() || result_.wait_for(patience) != std::future_status::ready) {
      return std::nullopt;
    }
    return result_.get();
  }

 private:
  std::future<Result> result_;
  std::jthread thread_;
};

}  // namespace ks
