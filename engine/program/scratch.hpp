#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "gpu/context.hpp"

namespace ks {

/// A program's named buffers, which last from frame to frame. They are in device memory, or in
/// host memory on the CPU back end.
class Scratch {
 public:
  explicit Scratch(const Context& context) : context_(&context) {}

  /// The buffer of that name. It is made anew, all zeros, when its size changes.
  void* buffer(const std::string& name, std::size_t bytes);

  /// One object of the program's own, made from `arguments` at the first call after clear().
  template <typename T, typename... Arguments>
  T& state(Arguments&&... arguments) {
    if (!state_) state_ = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    return *static_cast<T*>(state_.get());
  }

  /// What state() has made; null before that.
  template <typename T>
  [[nodiscard]] const T* kept_state() const {
    return static_cast<const T*>(state_.get());
  }

  /// Frees every buffer, which waits for the work that uses them.
  void clear() {
    buffers_.clear();
    state_.reset();
  }

 private:
  struct Buffer {
    std::size_t bytes = 0;
    DeviceMemory on_device;
    std::vector<std::byte> on_host;
  };

  const Context* context_;
  std::map<std::string, Buffer> buffers_;
  std::shared_ptr<void> state_;
};

}  // namespace ks
