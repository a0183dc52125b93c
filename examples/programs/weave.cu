// A woven pattern of a fixed size, with no size arguments and no bounds check.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

#define DIM 512

__global__ void weave(uchar4* ptr) {
  const int x = threadIdx.x + blockIdx.x * blockDim.x;
  const int y = threadIdx.y + blockIdx.y * blockDim.y;
  const int offset = x + y * blockDim.x * gridDim.x;
  const bool warpOnTop = (x / 32 + y / 32) % 2 == 0;
  const float across = ((warpOnTop ? x : y) % 32 + 0.5f) / 32;
  const float light = sinf(3.14159265f * across);
  ptr[offset].x = light * (warpOnTop ? 240 : 30);
  ptr[offset].y = light * (80 + 140.0f * y / DIM);
  ptr[offset].z = light * (warpOnTop ? 60 : 220);
  ptr[offset].w = 255;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  std::vector<uchar4> pixels(DIM * DIM);
  uchar4* ptr = nullptr;
  check(cudaMalloc(&ptr, pixels.size() * sizeof(uchar4)));
  weave<<<dim3(DIM / 16, DIM / 16), dim3(16, 16)>>>(ptr);
  check(cudaMemcpy(pixels.data(), ptr, pixels.size() * sizeof(uchar4), cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "weave.ppm", std::ios::binary);
  file << "P6\n" << DIM << ' ' << DIM << "\n255\n";
  for (const uchar4& pixel : pixels) file.write(reinterpret_cast<const char*>(&pixel), 3);
  return file.flush() ? 0 : 1;
}
