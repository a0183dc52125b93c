// A Julia set with one block for each pixel, and no threads to speak of.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

constexpr int WIDTH = 1000;
constexpr int HEIGHT = 600;

__device__ int escapeTime(float re, float im) {
  int steps = 0;
  for (; steps < 255 && re * re + im * im < 4; ++steps) {
    const float next = re * re - im * im - 0.745f;
    im = 2 * re * im + 0.135f;
    re = next;
  }
  return steps;
}

__global__ void julia(unsigned char* bitmap) {
  const int x = blockIdx.x;
  const int y = blockIdx.y;
  const int steps = escapeTime(2 * (x - 0.5f * WIDTH) / HEIGHT, 2 * (y - 0.5f * HEIGHT) / HEIGHT);
  unsigned char* pixel = bitmap + 4 * (x + y * gridDim.x);
  pixel[0] = steps;
  pixel[1] = steps * steps / 255;
  pixel[2] = min(255, 30 + 4 * steps);
  pixel[3] = 255;
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  std::vector<uchar4> pixels(WIDTH * HEIGHT);
  unsigned char* bitmap = nullptr;
  check(cudaMalloc(&bitmap, 4 * pixels.size()));
  julia<<<dim3(WIDTH, HEIGHT), 1>>>(bitmap);
  check(cudaMemcpy(pixels.data(), bitmap, 4 * pixels.size(), cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "julia.ppm", std::ios::binary);
  file << "P6\n" << WIDTH << ' ' << HEIGHT << "\n255\n";
  for (const uchar4& pixel : pixels) file.write(reinterpret_cast<const char*>(&pixel), 3);
  return file.flush() ? 0 : 1;
}
