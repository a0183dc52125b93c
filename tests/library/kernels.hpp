// Three ways to write the same RGBA8 picture: red is x, green is y, and blue is given.
#pragma once

#include <cuda_runtime_api.h>

#include <kernelscope/detail/target.cuh>

#include <cstddef>

namespace ks::test {

KS_INLINE float4 pattern(int x, int y, int blue) {
  return make_float4(x / 255.0F, y / 255.0F, blue / 255.0F, 1);
}

void paint_target(const Target& target, int blue, cudaStream_t stream);
void paint_pointer(uchar4* pixels, std::size_t pitch, int2 size, int blue, cudaStream_t stream);
void paint_surface(cudaSurfaceObject_t surface, int2 size, int blue, cudaStream_t stream);

/// Keeps the stream busy, so that work which fails to wait for it shows.
void delay(int milliseconds, cudaStream_t stream);

}  // namespace ks::test
