#pragma once

#include <kernelscope/vulkan.hpp>

#include <deque>

#include "gpu/vulkan_buffer.hpp"
#include "program/pass.hpp"
#include "program/vulkan/guard.hpp"
#include "ptx/model.hpp"

namespace ks::vulkan {

/// A program's kernels in Vulkan. It records the passes that CUDA would otherwise launch.
class Code : Immovable {
 public:
  /// Throws unless the kernels fit and the driver passes the guard, whose queue outlives this.
  Code(const ProgramInfo& info, Guard& guard);
  /// It waits for the queue.
  ~Code() { queue_.finish_quietly(); }

  [[nodiscard]] VulkanQueue& queue() const { return queue_; }

  /// As ks::launch(). Their memory must be the queue's, and each ends in a barrier.
  void launch(std::span<Pass> passes, StageClock& clock) const;

 private:
  struct Kernel {
    VulkanKernel function;
    std::vector<PtxVariable> parameters;
    std::size_t max_threads;
  };

  using Symbols = std::map<std::string, std::string>;  // by their keys in `kernels_`

  VkDeviceAddress add_table(const PtxVariable& table);
  void load_file(const ProgramInfo& file, const Symbols& symbols, int architecture);
  void load(const Compiled& code, const Symbols& symbols);
  void record(const Pass& pass) const;

  VulkanQueue& queue_;
  std::deque<VulkanBuffer> tables_;
  std::deque<VulkanModule> modules_;
  std::map<std::string, Kernel> kernels_;  // by a step's symbol, or else "built-in NAME"
};

/// Records a copy between two places in the queue's buffers, and a barrier.
void copy_box(VulkanQueue& queue, const CopyStep& step, const std::byte* from, const std::byte* to);

}  // namespace ks::vulkan
