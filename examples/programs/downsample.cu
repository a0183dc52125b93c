// A box filter from a texture into rows that are longer than the picture is wide.
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

__global__ void boxDownsample(cudaTextureObject_t source, float* out, int ostride, int width,
                              int height, float scaleX, float scaleY) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  const int left = x * scaleX;
  const int top = y * scaleY;
  const int right = max(left + 1, static_cast<int>((x + 1) * scaleX));
  const int bottom = max(top + 1, static_cast<int>((y + 1) * scaleY));
  float sum = 0;
  for (int v = top; v < bottom; ++v) {
    for (int u = left; u < right; ++u) sum += tex2D<float>(source, u + 0.5f, v + 0.5f);
  }
  out[y * ostride + x] = sum / ((right - left) * (bottom - top));
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

static void writePfm(const char* name, const std::vector<float>& image, int side, int stride) {
  std::ofstream file(name, std::ios::binary);
  file << "Pf\n" << side << ' ' << side << "\n-1\n";
  for (int y = side - 1; y >= 0; --y) {
    file.write(reinterpret_cast<const char*>(&image[y * stride]), side * sizeof(float));
  }
  if (!file.flush()) std::exit(1);
}

int main(int argc, char** argv) {
  const int sourceSide = 1200;
  const int side = 512;
  const int stride = 1600;
  std::vector<float> rings(sourceSide * sourceSide);
  for (int y = 0; y < sourceSide; ++y) {
    for (int x = 0; x < sourceSide; ++x) {
      rings[y * sourceSide + x] = 0.5f + 0.5f * std::cos(2e-4f * (x * x + 2 * y * y));
    }
  }

  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  check(cudaMallocArray(&resource.res.array.array, &format, sourceSide, sourceSide));
  const size_t row = sourceSide * sizeof(float);
  check(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, rings.data(), row, row, sourceSide,
                            cudaMemcpyHostToDevice));
  cudaTextureDesc sampling{};
  sampling.addressMode[0] = sampling.addressMode[1] = cudaAddressModeClamp;
  cudaTextureObject_t source = 0;
  check(cudaCreateTextureObject(&source, &resource, &sampling, nullptr));

  std::vector<float> small(stride * side);
  float* out = nullptr;
  check(cudaMalloc(&out, small.size() * sizeof(float)));
  const float scale = static_cast<float>(sourceSide) / side;
  boxDownsample<<<dim3(side / 8, side / 8), dim3(8, 8)>>>(source, out, stride, side, side, scale,
                                                          scale);
  check(cudaMemcpy(small.data(), out, small.size() * sizeof(float), cudaMemcpyDeviceToHost));
  writePfm(argc > 1 ? argv[1] : "downsample.pfm", small, side, stride);
  writePfm(argc > 2 ? argv[2] : "rings.pfm", rings, sourceSide, sourceSide);
}
