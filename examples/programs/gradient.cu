// A gradient into bytes, with row 0 at the bottom as OpenGL has it.
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

__global__ void fillGradient(uint8_t* rgba, uint32_t width, uint32_t height) {
  const uint32_t x = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32_t y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  uint8_t* pixel = rgba + 4 * (y * width + x);
  pixel[0] = 255 * x / width;
  pixel[1] = 255 * y / height;
  pixel[2] = 96;
  pixel[3] = 255;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  const uint32_t width = 1920;
  const uint32_t height = 1080;
  std::vector<uint8_t> rgba(4 * width * height);
  uint8_t* deviceRgba = nullptr;
  check(cudaMalloc(&deviceRgba, rgba.size()));
  fillGradient<<<dim3((width + 31) / 32, (height + 7) / 8), dim3(32, 8)>>>(deviceRgba, width,
                                                                           height);
  check(cudaMemcpy(rgba.data(), deviceRgba, rgba.size(), cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "gradient.ppm", std::ios::binary);
  file << "P6\n" << width << ' ' << height << "\n255\n";
  for (uint32_t y = height; y-- > 0;) {
    for (uint32_t x = 0; x < width; ++x) {
      file.write(reinterpret_cast<const char*>(&rgba[4 * (y * width + x)]), 3);
    }
  }
  return file.flush() ? 0 : 1;
}
