#pragma once

#include <optional>

#include "gpu/vulkan_queue.hpp"
#include "program/vulkan/fitness.hpp"

namespace ks::vulkan {

/// Tries a launch once on the driver, with kernels/vulkan/guard.cu.
class Guard : Immovable {
 public:
  Guard(VulkanQueue& queue, int architecture) : queue_(queue), architecture_(architecture) {}

  /// Throws unless that works.
  void require();

  [[nodiscard]] VulkanQueue& queue() const { return queue_; }
  [[nodiscard]] int architecture() const { return architecture_; }

 private:
  bool run();

  VulkanQueue& queue_;
  int architecture_;
  std::optional<bool> passed_;
};

/// One of Kernelscope's own kernels, whose header is built in beside its source.
Compiled compile_own(const std::string& name, const std::string& kernel, int architecture);

}  // namespace ks::vulkan
