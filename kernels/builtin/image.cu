// The input image, pixel for pixel.
#include <kernelscope/kernel.cuh>

struct Params {
  float gain = 1.0f;  // [0, 4] Multiplies red, green and blue
};

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float4 color = p.input(p.x, p.y);
  return make_float4(color.x * params.gain, color.y * params.gain, color.z * params.gain, color.w);
}
