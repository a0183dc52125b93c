#include "benchmarks/kernels.hpp"

namespace ks {
namespace {

__device__ uchar4 gradient_at(int x, int y, int width, int height) {
  const float t = static_cast<float>(x + y * width) / static_cast<float>(width * height);
  const auto level = [](float value) { return __float2int_rn(__saturatef(value) * 255.0F); };
  return make_uchar4(level(t), level(1 - t), level(2 * t - 0.5F / 255), 255);
}

__global__ void textbook_to_memory(uchar4* pixels, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) pixels[y * width + x] = gradient_at(x, y, width, height);
}

__global__ void textbook_to_surface(cudaSurfaceObject_t surface, int width, int height) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) surf2Dwrite(gradient_at(x, y, width, height), surface, x * 4, y);
}

__device__ long long gpu_time_ns() {
  long long now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void spin(long long nanoseconds) {
  const long long end = gpu_time_ns() + nanoseconds;
  while (gpu_time_ns() < end) {
  }
}

dim3 grid_for(int width, int height) {
  return {(width + 15U) / 16, (height + 15U) / 16};
}

}  // namespace

void launch_textbook_gradient(uchar4* pixels, int width, int height) {
  textbook_to_memory<<<grid_for(width, height), dim3(16, 16)>>>(pixels, width, height);
}

void launch_textbook_gradient(cudaSurfaceObject_t surface, int width, int height) {
  textbook_to_surface<<<grid_for(width, height), dim3(16, 16)>>>(surface, width, height);
}

const void* spin_kernel() {
  return reinterpret_cast<const void*>(spin);
}

}  // namespace ks
