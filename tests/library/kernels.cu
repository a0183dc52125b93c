#include "kernels.hpp"

namespace ks::test {
namespace {

// Each runs as one block to a row.

__global__ void to_target(Target target, int blue) {
  target.store(threadIdx.x, blockIdx.x, pattern(threadIdx.x, blockIdx.x, blue));
}

__global__ void to_pointer(uchar4* pixels, std::size_t pitch, int blue) {
  pixels[blockIdx.x * (pitch / 4) + threadIdx.x] = make_uchar4(threadIdx.x, blockIdx.x, blue, 255);
}

__global__ void to_surface(cudaSurfaceObject_t surface, int blue) {
  surf2Dwrite(make_uchar4(threadIdx.x, blockIdx.x, blue, 255), surface, threadIdx.x * 4,
              blockIdx.x);
}

__global__ void spin(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

}  // namespace

void paint_target(const Target& target, int blue, cudaStream_t stream) {
  to_target<<<target.height, target.width, 0, stream>>>(target, blue);
}

void paint_pointer(uchar4* pixels, std::size_t pitch, int2 size, int blue, cudaStream_t stream) {
  to_pointer<<<size.y, size.x, 0, stream>>>(pixels, pitch, blue);
}

void paint_surface(cudaSurfaceObject_t surface, int2 size, int blue, cudaStream_t stream) {
  to_surface<<<size.y, size.x, 0, stream>>>(surface, blue);
}

void delay(int milliseconds, cudaStream_t stream) {
  spin<<<1, 1, 0, stream>>>(milliseconds * 2'000'000LL);  // no card's clock is far above 2 GHz
}

}  // namespace ks::test
