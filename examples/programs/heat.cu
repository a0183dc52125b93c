// Heat spreading from two sources: 50 steps a frame, each through a tile in dynamic shared memory.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <utility>
#include <vector>

__global__ void diffuse(const float* from, float* to, int nx, int ny, float rate) {
  extern __shared__ float tile[];  // the block's cells, and one more on each side
  const int tileWidth = blockDim.x + 2;
  const int tileCells = tileWidth * (blockDim.y + 2);
  const int left = blockIdx.x * blockDim.x;
  const int top = blockIdx.y * blockDim.y;
  for (int i = threadIdx.y * blockDim.x + threadIdx.x; i < tileCells;
       i += blockDim.x * blockDim.y) {
    const int x = min(max(left + i % tileWidth - 1, 0), nx - 1);
    const int y = min(max(top + i / tileWidth - 1, 0), ny - 1);
    tile[i] = from[y * nx + x];
  }
  __syncthreads();

  const int x = left + threadIdx.x;
  const int y = top + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const float* cell = &tile[(threadIdx.y + 1) * tileWidth + threadIdx.x + 1];
  const float neighbours = cell[-1] + cell[1] + cell[-tileWidth] + cell[tileWidth];
  const bool inDisc = hypotf(x - 0.3f * nx, y - 0.4f * ny) < 0.1f * ny;
  const bool inBar = abs(3 * x - 2 * nx) < 12 && abs(2 * y - ny) < ny / 2;
  to[y * nx + x] = inDisc || inBar ? 1 : *cell + rate * (neighbours - 4 * *cell);
}

__global__ void colorize(uchar4* image, const float* temperature, int nx, int ny) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= nx || y >= ny) return;
  const float glow = 3 * sqrtf(temperature[y * nx + x]);
  image[y * nx + x] = make_uchar4(255 * __saturatef(glow), 255 * __saturatef(glow - 1),
                                  255 * __saturatef(glow - 2), 255);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  const int nx = 500;
  const int ny = 300;
  const int frames = 40;
  std::vector<uchar4> pixels(nx * ny);
  float* now = nullptr;
  float* next = nullptr;
  uchar4* image = nullptr;
  check(cudaMalloc(&now, pixels.size() * sizeof(float)));
  check(cudaMalloc(&next, pixels.size() * sizeof(float)));
  check(cudaMalloc(&image, pixels.size() * sizeof(uchar4)));
  check(cudaMemset(now, 0, pixels.size() * sizeof(float)));
  const dim3 block(32, 8);
  const dim3 grid((nx + block.x - 1) / block.x, (ny + block.y - 1) / block.y);
  const size_t tileBytes = (block.x + 2) * (block.y + 2) * sizeof(float);
  for (int frame = 0; frame < frames; ++frame) {
    for (int step = 0; step < 50; ++step) {
      diffuse<<<grid, block, tileBytes>>>(now, next, nx, ny, 0.24f);
      std::swap(now, next);
    }
    colorize<<<grid, block>>>(image, now, nx, ny);
  }
  check(cudaMemcpy(pixels.data(), image, pixels.size() * sizeof(uchar4), cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "heat.ppm", std::ios::binary);
  file << "P6\n" << nx << ' ' << ny << "\n255\n";
  for (const uchar4& pixel : pixels) file.write(reinterpret_cast<const char*>(&pixel), 3);
  return file.flush() ? 0 : 1;
}
