#include "gpu/vulkan_device.hpp"

#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <vector>

#include "core/error.hpp"
#include "gpu/cuda.hpp"

/// The Vulkan function `name`, with its own type.
#define KS_VK(api, name) reinterpret_cast<PFN_##name>((api).find((api).instance, #name))

namespace ks {

struct VulkanDevice::Api : Pinned {
  PFN_vkGetInstanceProcAddr find = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice card = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;

  ~Api() {
    if (device_lost()) return;
    if (device != VK_NULL_HANDLE) KS_VK(*this, vkDestroyDevice)(device, nullptr);
    if (instance != VK_NULL_HANDLE) KS_VK(*this, vkDestroyInstance)(instance, nullptr);
  }
};

namespace {

using Api = VulkanDevice::Api;

void check_vulkan(VkResult result, std::string_view action) {
  if (result == VK_SUCCESS) return;
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY) fail_out_of_gpu_memory(action);
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) fail("no Vulkan driver is installed");
  fail("cannot {}: Vulkan error {}", action, static_cast<int>(result));
}

VkFormat vulkan_format(Format format) {
  switch (format) {
    case Format::rgba8: return VK_FORMAT_R8G8B8A8_UNORM;
    case Format::rgba16f: return VK_FORMAT_R16G16B16A16_SFLOAT;
    case Format::rgba32f: return VK_FORMAT_R32G32B32A32_SFLOAT;
    case Format::r8: return VK_FORMAT_R8_UNORM;
    case Format::r32f: break;
  }
  return VK_FORMAT_R32_SFLOAT;
}

VkPhysicalDevice find_card(const Api& api, const std::array<unsigned char, 16>& uuid) {
  std::vector<VkPhysicalDevice> cards(64);
  auto count = static_cast<std::uint32_t>(cards.size());
  check_vulkan(KS_VK(api, vkEnumeratePhysicalDevices)(api.instance, &count, cards.data()),
               "list the Vulkan devices");
  cards.resize(count);
  for (VkPhysicalDevice card : cards) {
    VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           &identity};
    KS_VK(api, vkGetPhysicalDeviceProperties2)(card, &properties);
    if (std::ranges::equal(identity.deviceUUID, uuid)) return card;
  }
  fail("no Vulkan driver is installed for the CUDA device");
}

std::uint32_t device_local_type(const Api& api, std::uint32_t allowed_types) {
  VkPhysicalDeviceMemoryProperties memory{};
  KS_VK(api, vkGetPhysicalDeviceMemoryProperties)(api.card, &memory);
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed_types >> type & 1U) != 0 &&
        (memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0) {
      return type;
    }
  }
  fail("Vulkan has no device memory for an image");
}

class ExportableImage final : public Exportable {
 public:
  explicit ExportableImage(const Api& api) : api_(api) {}
  ~ExportableImage() override {
    if (device_lost()) return;
    KS_VK(api_, vkDestroyImage)(api_.device, image_, nullptr);
    KS_VK(api_, vkFreeMemory)(api_.device, memory_, nullptr);
  }

  void allocate(Size size, Format format) {
    const VkExternalMemoryImageCreateInfo external{
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, .handleTypes = handle_type};
    const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                  .pNext = &external,
                                  .imageType = VK_IMAGE_TYPE_2D,
                                  .format = vulkan_format(format),
                                  .extent = {static_cast<std::uint32_t>(size.width),
                                             static_cast<std::uint32_t>(size.height), 1},
                                  .mipLevels = 1,
                                  .arrayLayers = 1,
                                  .samples = VK_SAMPLE_COUNT_1_BIT,
                                  .tiling = VK_IMAGE_TILING_OPTIMAL,
                                  .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                                           VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                                           VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    check_vulkan(KS_VK(api_, vkCreateImage)(api_.device, &image, nullptr, &image_),
                 "create a Vulkan image");

    VkMemoryRequirements needs{};
    KS_VK(api_, vkGetImageMemoryRequirements)(api_.device, image_, &needs);
    bytes_ = needs.size;
    const VkMemoryDedicatedAllocateInfo dedicated{
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, .image = image_};
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                              &dedicated, handle_type};
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, bytes_,
                                          device_local_type(api_, needs.memoryTypeBits)};
    check_vulkan(KS_VK(api_, vkAllocateMemory)(api_.device, &allocation, nullptr, &memory_),
                 fmt::format("allocate a {:.1f} MB Vulkan image", bytes_ / 1e6));
    check_vulkan(KS_VK(api_, vkBindImageMemory)(api_.device, image_, memory_, 0),
                 "bind a Vulkan image's memory");
  }

  [[nodiscard]] FileDescriptor export_descriptor() const override {
    const VkMemoryGetFdInfoKHR request{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory_,
                                       handle_type};
    FileDescriptor descriptor;
    check_vulkan(KS_VK(api_, vkGetMemoryFdKHR)(api_.device, &request, descriptor.receive()),
                 "export a Vulkan image");
    return descriptor;
  }

  [[nodiscard]] std::size_t bytes() const override { return bytes_; }

 private:
  static constexpr auto handle_type = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  const Api& api_;
  VkImage image_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
  std::size_t bytes_ = 0;
};

class ExportableSemaphore final : public Exportable {
 public:
  explicit ExportableSemaphore(const Api& api) : api_(api) {
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                               nullptr, handle_type};
    const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
    check_vulkan(KS_VK(api_, vkCreateSemaphore)(api_.device, &semaphore, nullptr, &semaphore_),
                 "create a Vulkan semaphore");
  }
  ~ExportableSemaphore() override {
    if (!device_lost()) KS_VK(api_, vkDestroySemaphore)(api_.device, semaphore_, nullptr);
  }

  [[nodiscard]] FileDescriptor export_descriptor() const override {
    const VkSemaphoreGetFdInfoKHR request{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                          semaphore_, handle_type};
    FileDescriptor descriptor;
    check_vulkan(KS_VK(api_, vkGetSemaphoreFdKHR)(api_.device, &request, descriptor.receive()),
                 "export a Vulkan semaphore");
    return descriptor;
  }

 private:
  static constexpr auto handle_type = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  const Api& api_;
  VkSemaphore semaphore_ = VK_NULL_HANDLE;
};

}  // namespace

void close_descriptor(int descriptor) noexcept {
  close(descriptor);
}

VulkanDevice::VulkanDevice(const std::array<unsigned char, 16>& uuid)
    : api_(std::make_unique<Api>()) {
  Api& api = *api_;
  // Never closed: unloading a graphics driver while GL uses its libraries is not safe.
  static void* const loader = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  if (loader == nullptr) fail("the Vulkan loader, libvulkan.so.1, is not installed");
  api.find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(loader, "vkGetInstanceProcAddr"));

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pApplicationName = "Kernelscope",
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
  check_vulkan(KS_VK(api, vkCreateInstance)(&instance, nullptr, &api.instance), "start Vulkan");
  api.card = find_card(api, uuid);

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const std::array extensions{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                              VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
  const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = extensions.size(),
                                  .ppEnabledExtensionNames = extensions.data()};
  check_vulkan(KS_VK(api, vkCreateDevice)(api.card, &device, nullptr, &api.device),
               "open the Vulkan device with external memory and semaphores");
}

VulkanDevice::~VulkanDevice() = default;

std::unique_ptr<Exportable> VulkanDevice::make_image(Size size, Format format) const {
  auto image = std::make_unique<ExportableImage>(*api_);
  image->allocate(size, format);
  return image;
}

std::unique_ptr<Exportable> VulkanDevice::make_semaphore() const {
  return std::make_unique<ExportableSemaphore>(*api_);
}

}  // namespace ks
