// A plasma, from a 1D launch that writes float4 to a surface.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

__global__ void plasma(cudaSurfaceObject_t surface, int width, int height, float time) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= width * height) return;
  const int x = index % width;
  const int y = index / width;
  const float u = 8.0f * x / height;
  const float v = 8.0f * y / height;
  const float wave = sinf(u + time) + sinf(v - 0.7f * time) + sinf(hypotf(u - 5, v - 3) + time);
  const float4 color = make_float4(0.5f + 0.5f * sinf(wave), 0.5f + 0.5f * sinf(wave + 2),
                                   0.5f + 0.5f * sinf(wave + 4), 1);
  surf2Dwrite(color, surface, x * sizeof(float4), y);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  const int width = 1920;
  const int height = 1080;
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
  check(cudaMallocArray(&resource.res.array.array, &format, width, height,
                        cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t surface = 0;
  check(cudaCreateSurfaceObject(&surface, &resource));
  plasma<<<(width * height + 127) / 128, 128>>>(surface, width, height, 0);
  std::vector<float4> pixels(width * height);
  const size_t row = width * sizeof(float4);
  check(cudaMemcpy2DFromArray(pixels.data(), row, resource.res.array.array, 0, 0, row, height,
                              cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "plasma.pfm", std::ios::binary);
  file << "PF\n" << width << ' ' << height << "\n-1\n";
  for (int y = height - 1; y >= 0; --y) {
    for (int x = 0; x < width; ++x) {
      file.write(reinterpret_cast<const char*>(&pixels[y * width + x]), 3 * sizeof(float));
    }
  }
  return file.flush() ? 0 : 1;
}
