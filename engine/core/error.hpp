#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace ks {

enum class ErrorKind {
  failed,         // exit code 1
  usage,          // the request itself is wrong: exit code 2
  out_of_memory,  // a smaller request may work
  device_fault,   // a kernel faulted: CUDA is lost to this process, and GL may block
};

/// The one exception type. Its message says what was tried, what failed and what to do.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  [[nodiscard]] ErrorKind kind() const { return kind_; }

 private:
  ErrorKind kind_;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(ErrorKind::failed, fmt::format(message, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void fail_usage(fmt::format_string<Args...> message, Args&&... args) {
  throw Error(ErrorKind::usage, fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace ks
