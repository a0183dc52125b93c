#pragma once

#include <kernelscope/detail/launch.cuh>

#include "gpu/context.hpp"
#include "image/image.hpp"

namespace ks {

/// The image that kernels read. It goes to the GPU at its first use there, in its own type and
/// channel count.
class InputImage {
 public:
  explicit InputImage(Image image) : image_(std::move(image)) {}

  [[nodiscard]] const Image& image() const { return image_; }

  /// In the back end's memory. On the GPU, rows are a multiple of 16 bytes long.
  detail::Input view(const Context& context);

  /// Point-sampled, clamped and unnormalised; integers read as 0..1. CUDA has no textures with
  /// three channels, so RGB gets an opaque fourth.
  cudaTextureObject_t texture(const Context& context);

 private:
  Image image_;
  DeviceMemory on_device_;
  CudaArray array_;
  CudaTexture texture_;
};

/// The input when none is given: 1200x1200 floats, 1 in the middle and falling with the distance.
Image make_cone();

}  // namespace ks
