#include "program/input_image.hpp"

#include <cmath>
#include <cstring>

#include "gpu/cuda_formats.hpp"

namespace ks {
namespace {

Image with_alpha(const Image& rgb) {
  const unsigned bytes = sample_bytes(rgb.type);
  std::uint32_t opaque = 0xffff;  // little-endian, so it serves both integer types
  if (rgb.type == SampleType::float16) opaque = detail::to_half(1);
  if (rgb.type == SampleType::float32) opaque = detail::float_bits(1);
  Image rgba(rgb.size, 4, rgb.type);
  for (std::size_t pixel = 0; pixel < rgb.size.pixels(); ++pixel) {
    std::byte* to = &rgba.bytes[pixel * 4 * bytes];
    std::memcpy(to, &rgb.bytes[pixel * 3 * bytes], 3 * bytes);
    std::memcpy(to + 3 * bytes, &opaque, bytes);
  }
  return rgba;
}

}  // namespace

detail::Input InputImage::view(const Context& context) {
  const auto [width, height] = image_.size;
  const std::size_t row_bytes = image_.row_bytes();
  detail::Input input{
      image_.bytes.data(), static_cast<unsigned>(row_bytes), width, height, image_.channels,
      image_.type};
  if (context.cuda() == nullptr) return input;

  input.pitch = round_up(input.pitch, 128U);  // whole cache lines
  if (!on_device_) {
    const std::size_t bytes = std::size_t{input.pitch} * height;
    DeviceMemory memory = allocate_device(bytes);
    // Wide loads read the padding too.
    check_cuda(cudaMemsetAsync(memory.get(), 0, bytes, context.stream()), "clear the input");
    check_cuda(cudaMemcpy2DAsync(memory.get(), input.pitch, image_.bytes.data(), row_bytes,
                                 row_bytes, height, cudaMemcpyHostToDevice, context.stream()),
               "copy the input to the GPU");
    on_device_ = std::move(memory);
  }
  input.samples = on_device_.get();
  return input;
}

cudaTextureObject_t InputImage::texture(const Context& context) {
  if (texture_) return texture_.get();
  const Image widened = image_.channels == 3 ? with_alpha(image_) : Image();
  const Image& source = image_.channels == 3 ? widened : image_;
  array_ = allocate_array(source.size, channel_format(source.channels, source.type), 0);
  check_cuda(cudaMemcpy2DToArrayAsync(array_.get(), 0, 0, source.bytes.data(), source.row_bytes(),
                                      source.row_bytes(), source.size.height,
                                      cudaMemcpyHostToDevice, context.stream()),
             "copy the input to the GPU");
  finish(context.stream());  // before `widened` goes

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array_.get();
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  sampling.filterMode = cudaFilterModePoint;
  const bool is_integer = source.type == SampleType::uint8 || source.type == SampleType::uint16;
  sampling.readMode = is_integer ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  check_cuda(cudaCreateTextureObject(texture_.receive(), &resource, &sampling, nullptr),
             "create the input's texture");
  return texture_.get();
}

Image make_cone() {
  constexpr int side = 1200;
  Image cone({side, side}, 1, SampleType::float32);
  for (int y = 0; y < side; ++y) {
    auto* row = reinterpret_cast<float*>(cone.row(y));
    const double dy = y / (side - 1.0) - 0.5;
    for (int x = 0; x < side; ++x) {
      const double dx = x / (side - 1.0) - 0.5;
      row[x] = static_cast<float>(1 - std::sqrt(dx * dx + dy * dy));
    }
  }
  return cone;
}

}  // namespace ks
