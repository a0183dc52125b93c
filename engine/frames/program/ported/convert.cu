#include "program/ported/convert.hpp"

namespace ks::ported {
namespace {

__device__ float4 read_pixel(const ConvertSource& source, const void* pixel) {
  const auto channel = [&](int index, float missing) {
    if (index < 0) return missing;
    if (source.doubles) return static_cast<float>(static_cast<const double*>(pixel)[index]);
    return detail::load_sample(pixel, index, source.type);
  };
  return make_float4(channel(source.red, 0), channel(source.green, 0), channel(source.blue, 0),
                     channel(source.alpha, 1));
}

#ifdef KS_FOR_VULKAN  // where a launch has no surfaces, and no stack for a texel
__device__ float4 read_surface(const ConvertSource& /*source*/, int /*x*/, int /*y*/) {
  return make_float4(0, 0, 0, 0);
}
#else
template <typename Texel>
__device__ void copy_texel(const ConvertSource& source, int x, int y, void* to) {
  const Texel texel = surf2Dread<Texel>(source.surface, x * static_cast<int>(sizeof(Texel)), y);
  memcpy(to, &texel, sizeof(texel));
}

__device__ float4 read_surface(const ConvertSource& source, int x, int y) {
  alignas(16) unsigned char texel[16];
  switch (source.step) {
    case 1: copy_texel<unsigned char>(source, x, y, texel); break;
    case 2: copy_texel<unsigned short>(source, x, y, texel); break;
    case 4: copy_texel<unsigned>(source, x, y, texel); break;
    case 8: copy_texel<uint2>(source, x, y, texel); break;
    default: copy_texel<uint4>(source, x, y, texel); break;
  }
  return read_pixel(source, texel);
}
#endif

__global__ void convert(ConvertSource source, Target target) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= target.width || y >= target.height) return;
  const std::size_t offset = source.pitch * y + std::size_t{source.step} * x;
  float4 color = make_float4(0, 0, 0, 0);
  if (source.pixels == nullptr) {
    color = read_surface(source, x, y);
  } else if (offset + source.step <= source.bytes) {
    color = read_pixel(source, static_cast<const char*>(source.pixels) + offset);
  }
  target.store_unchecked(x, y, color);
}

}  // namespace

#ifndef KS_FOR_VULKAN
const void* convert_kernel() {
  return reinterpret_cast<const void*>(convert);
}
#endif

}  // namespace ks::ported
