// A Mandelbrot set in a choice of precision, with a colour passed by value. It leaves alpha 0.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <vector>

template <typename Real>
struct Window {
  Real centerX = -0.6;
  Real centerY = 0;
  Real span = 2.4;  // from top to bottom
};

template <typename Real, int MaxSteps>
__global__ void Mandelbrot(uchar4* dst, const int imageW, const int imageH,
                           const Window<Real> window, const uchar4 color) {
  const int ix = blockDim.x * blockIdx.x + threadIdx.x;
  const int iy = blockDim.y * blockIdx.y + threadIdx.y;
  if (ix >= imageW || iy >= imageH) return;
  const Real cx = window.centerX + window.span * (ix - Real(0.5) * imageW) / imageH;
  const Real cy = window.centerY + window.span * (iy - Real(0.5) * imageH) / imageH;
  Real x = 0;
  Real y = 0;
  int steps = 0;
  for (; steps < MaxSteps && x * x + y * y < 4; ++steps) {
    const Real next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  if (steps == MaxSteps) steps = 0;
  dst[iy * imageW + ix] = make_uchar4(steps * color.x, steps * color.y, steps * color.z, 0);
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  const int imageW = 900;
  const int imageH = 600;
  std::vector<uchar4> pixels(imageW * imageH);
  uchar4* dst = nullptr;
  check(cudaMalloc(&dst, pixels.size() * sizeof(uchar4)));
  const dim3 block(16, 16);
  const dim3 grid((imageW + 15) / 16, (imageH + 15) / 16);
  const uchar4 color = make_uchar4(9, 5, 2, 0);
  if (argc > 2 && std::string(argv[2]) == "--float") {
    Mandelbrot<float, 256><<<grid, block>>>(dst, imageW, imageH, {}, color);
  } else {
    Mandelbrot<double, 512><<<grid, block>>>(dst, imageW, imageH, {}, color);
  }
  check(cudaMemcpy(pixels.data(), dst, pixels.size() * sizeof(uchar4), cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "mandelbrot.ppm", std::ios::binary);
  file << "P6\n" << imageW << ' ' << imageH << "\n255\n";
  for (const uchar4& pixel : pixels) file.write(reinterpret_cast<const char*>(&pixel), 3);
  return file.flush() ? 0 : 1;
}
