// A blur along the rows into a temporary buffer, then down the columns. Its weights are constants.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

#define RADIUS 3

__constant__ float c_weights[2 * RADIUS + 1];

template <typename Pixel>
__device__ float3 weightedMean(const Pixel* line, int at, int count, int step) {
  float3 sum = make_float3(0, 0, 0);
  float total = 0;
  for (int k = -RADIUS; k <= RADIUS; ++k) {
    const Pixel pixel = line[min(max(at + k, 0), count - 1) * step];
    const float weight = c_weights[k + RADIUS];
    sum = make_float3(sum.x + weight * pixel.x, sum.y + weight * pixel.y, sum.z + weight * pixel.z);
    total += weight;
  }
  return make_float3(sum.x / total, sum.y / total, sum.z / total);
}

__global__ void blurRows(const uchar4* __restrict__ src, float3* temp, int cols, int rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < cols && y < rows) temp[y * cols + x] = weightedMean(src + y * cols, x, cols, 1);
}

__global__ void blurColumns(const float3* __restrict__ temp, uchar4* dst, int cols, int rows) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= cols || y >= rows) return;
  const float3 mean = weightedMean(temp + x, y, rows, cols);
  dst[y * cols + x] = make_uchar4(rintf(mean.x), rintf(mean.y), rintf(mean.z), 255);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

static void writePpm(const char* name, const std::vector<uchar4>& pixels, int cols, int rows) {
  std::ofstream file(name, std::ios::binary);
  file << "P6\n" << cols << ' ' << rows << "\n255\n";
  for (const uchar4& pixel : pixels) file.write(reinterpret_cast<const char*>(&pixel), 3);
  if (!file.flush()) std::exit(1);
}

int main(int argc, char** argv) {
  const int cols = 333;
  const int rows = 201;
  std::vector<uchar4> pixels;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < cols; ++x) {
      pixels.push_back(make_uchar4(x ^ y, x / 12 % 2 * 255, y * 9, 255));
    }
  }
  writePpm(argc > 2 ? argv[2] : "sharp.ppm", pixels, cols, rows);

  const float weights[2 * RADIUS + 1] = {1, 6, 15, 20, 15, 6, 1};
  const size_t bytes = pixels.size() * sizeof(uchar4);
  uchar4* image = nullptr;
  float3* temp = nullptr;
  check(cudaMemcpyToSymbol(c_weights, weights, sizeof(weights)));
  check(cudaMalloc(&image, bytes));
  check(cudaMalloc(&temp, pixels.size() * sizeof(float3)));
  check(cudaMemcpy(image, pixels.data(), bytes, cudaMemcpyHostToDevice));
  const dim3 block(32, 4);
  const dim3 grid((cols + 31) / 32, (rows + 3) / 4);
  blurRows<<<grid, block>>>(image, temp, cols, rows);
  blurColumns<<<grid, block>>>(temp, image, cols, rows);
  check(cudaMemcpy(pixels.data(), image, bytes, cudaMemcpyDeviceToHost));
  writePpm(argc > 1 ? argv[1] : "blur.ppm", pixels, cols, rows);
}
