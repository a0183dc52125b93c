// Green waves that run along both axes.
#include <kernelscope/kernel.cuh>

struct Params {
  float frequency = 100.0f;  // [1, 400] Radians across the frame
  float speed = 4.0f;        // [-20, 20] Radians in a second
};

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float fx = static_cast<float>(p.x) / p.width - 0.5f;
  const float fy = static_cast<float>(p.y) / p.height - 0.5f;
  const float phase = fabsf(fx * params.frequency) - fabsf(fy * params.frequency);
  const float green = (128.0f + 127.0f * sinf(phase + params.speed * p.time)) / 255.0f;
  return make_float4(0.0f, green, 0.0f, 1.0f);
}
