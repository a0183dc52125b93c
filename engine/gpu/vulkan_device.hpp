#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "core/format.hpp"
#include "core/handle.hpp"
#include "core/size.hpp"

namespace ks {

void close_descriptor(int descriptor) noexcept;

/// An import that succeeds takes the descriptor over, so disown() it then.
using FileDescriptor = Handle<int, close_descriptor>;

/// A Vulkan image's memory, or a semaphore, that other APIs can import.
class Exportable : Pinned {
 public:
  virtual ~Exportable() = default;
  /// A new descriptor each time: every importer needs its own.
  [[nodiscard]] virtual FileDescriptor export_descriptor() const = 0;
  /// The size of an image's allocation; 0 for a semaphore.
  [[nodiscard]] virtual std::size_t bytes() const { return 0; }
};

/// Vulkan as an allocator: it makes what CUDA and GL cannot export to each other, and runs no
/// commands. The loader is opened at run time. What it makes must not outlive it.
class VulkanDevice : Pinned {
 public:
  /// Opens the device with this UUID, or throws the reason.
  explicit VulkanDevice(const std::array<unsigned char, 16>& uuid);
  ~VulkanDevice();

  /// Optimal tiling, one level, in a dedicated allocation.
  [[nodiscard]] std::unique_ptr<Exportable> make_image(Size size, Format format) const;
  /// A binary semaphore.
  [[nodiscard]] std::unique_ptr<Exportable> make_semaphore() const;

  struct Api;

 private:
  std::unique_ptr<Api> api_;
};

}  // namespace ks
