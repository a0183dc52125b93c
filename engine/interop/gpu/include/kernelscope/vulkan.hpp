// Records CUDA kernels into your own Vulkan command buffer, so that the GPU never leaves Vulkan.
// It needs Vulkan's headers and C++17, and links nothing.
//
// The device must have VK_NVX_binary_import and buffer device addresses enabled. A kernel gets its
// memory as pointers from vkGetBufferDeviceAddress. A pointer from CUDA means nothing here.
// A kernel must not use shared memory, which can fault the GPU.
#pragma once

#include <vulkan/vulkan_core.h>

#include <kernelscope/error.hpp>

#include <array>
#include <cstddef>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace ks {

/// What stands between <<< and >>>.
struct VulkanLaunch {
  VkExtent3D grid{1, 1, 1};
  VkExtent3D block{1, 1, 1};
};

/// A kernel's arguments, laid out as it reads them.
class VulkanArguments {
 public:
  /// Past this, an argument's place differs from card to card.
  static constexpr std::size_t most_alignment = 16;

  void add(const void* value, std::size_t size, std::size_t alignment) {
    if (alignment > most_alignment) {
      throw Error(ErrorKind::usage, "an argument may be aligned to 16 bytes at most");
    }
    const std::size_t offset = (bytes_.size() + alignment - 1) / alignment * alignment;
    bytes_.resize(offset + size);
    if (size > 0) std::memcpy(&bytes_[offset], value, size);
  }

  [[nodiscard]] const std::vector<std::byte>& bytes() const { return bytes_; }

 private:
  std::vector<std::byte> bytes_;
};

/// It lasts as long as its module.
class VulkanKernel {
 public:
  /// Each argument must have the size of the kernel's own, and a VkDeviceAddress stands for a
  /// pointer. Record outside a render pass, and put a barrier before what reads the result.
  template <typename... Values>
  void record(VkCommandBuffer commands, const VulkanLaunch& launch, const Values&... values) const {
    static_assert((std::is_trivially_copyable_v<Values> && ...), "arguments are copied as bytes");
    VulkanArguments arguments;
    (arguments.add(&values, sizeof values, alignof(Values)), ...);
    record(commands, launch, static_cast<const VulkanArguments&>(arguments));
  }

  void record(VkCommandBuffer commands, const VulkanLaunch& launch,
              const VulkanArguments& arguments) const {
    // The extension has no written specification. It takes cuLaunchKernel's list of extras, in
    // which 1 announces the arguments, 2 their size, and null the end.
    const std::size_t size = arguments.bytes().size();
    // NOLINTBEGIN(performance-no-int-to-ptr)
    const std::array<const void*, 5> extras{reinterpret_cast<const void*>(1),
                                            arguments.bytes().data(),
                                            reinterpret_cast<const void*>(2), &size, nullptr};
    // NOLINTEND(performance-no-int-to-ptr)
    VkCuLaunchInfoNVX info{};
    info.sType = VK_STRUCTURE_TYPE_CU_LAUNCH_INFO_NVX;
    info.function = function_;
    info.gridDimX = launch.grid.width;
    info.gridDimY = launch.grid.height;
    info.gridDimZ = launch.grid.depth;
    info.blockDimX = launch.block.width;
    info.blockDimY = launch.block.height;
    info.blockDimZ = launch.block.depth;
    info.extraCount = 1;
    info.pExtras = extras.data();
    launch_(commands, &info);
  }

 private:
  friend class VulkanModule;
  VulkanKernel(PFN_vkCmdCuLaunchKernelNVX launch, VkCuFunctionNVX function)
      : launch_(launch), function_(function) {}

  PFN_vkCmdCuLaunchKernelNVX launch_;
  VkCuFunctionNVX function_;
};

/// Machine code on a Vulkan device. It must outlive the work that launches it.
class VulkanModule {
 public:
  /// `cubin` is what `nvcc -cubin` writes for the device's card. `find` is vkGetDeviceProcAddr.
  VulkanModule(VkDevice device, PFN_vkGetDeviceProcAddr find, const void* cubin, std::size_t bytes)
      : device_(device), find_(find) {
    const auto create = function<PFN_vkCreateCuModuleNVX>("vkCreateCuModuleNVX");
    if (create == nullptr) {
      throw Error(ErrorKind::usage, "the Vulkan device was opened without VK_NVX_binary_import");
    }
    const VkCuModuleCreateInfoNVX info{VK_STRUCTURE_TYPE_CU_MODULE_CREATE_INFO_NVX, nullptr, bytes,
                                       cubin};
    check(create(device, &info, nullptr, &module_), "load the cubin, which must be for this card");
  }
  VulkanModule(const VulkanModule&) = delete;
  VulkanModule& operator=(const VulkanModule&) = delete;
  ~VulkanModule() {
    for (VkCuFunctionNVX each : functions_) {
      function<PFN_vkDestroyCuFunctionNVX>("vkDestroyCuFunctionNVX")(device_, each, nullptr);
    }
    function<PFN_vkDestroyCuModuleNVX>("vkDestroyCuModuleNVX")(device_, module_, nullptr);
  }

  /// By its symbol, which is its name where it is declared extern "C".
  [[nodiscard]] VulkanKernel kernel(const std::string& symbol) {
    const VkCuFunctionCreateInfoNVX info{VK_STRUCTURE_TYPE_CU_FUNCTION_CREATE_INFO_NVX, nullptr,
                                         module_, symbol.c_str()};
    const auto create = function<PFN_vkCreateCuFunctionNVX>("vkCreateCuFunctionNVX");
    VkCuFunctionNVX found = VK_NULL_HANDLE;
    check(create(device_, &info, nullptr, &found), "find the kernel '" + symbol + "'");
    functions_.push_back(found);
    return {function<PFN_vkCmdCuLaunchKernelNVX>("vkCmdCuLaunchKernelNVX"), found};
  }

 private:
  template <typename Function>
  Function function(const char* name) const {
    return reinterpret_cast<Function>(find_(device_, name));
  }

  static void check(VkResult result, const std::string& action) {
    if (result == VK_SUCCESS) return;
    throw Error(ErrorKind::failed, "cannot " + action + ": Vulkan error " + std::to_string(result));
  }

  VkDevice device_;
  PFN_vkGetDeviceProcAddr find_;
  VkCuModuleNVX module_ = VK_NULL_HANDLE;
  std::vector<VkCuFunctionNVX> functions_;
};

}  // namespace ks
