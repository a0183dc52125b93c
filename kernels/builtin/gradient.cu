// A ramp over every pixel in turn: so little arithmetic that it measures the path itself.
#include <kernelscope/kernel.cuh>

struct Params {
  float speed = 0.1f;  // [-2, 2] Frame heights scrolled in a second
};

__device__ float4 shade(ks::Pixel p, const Params& params) {
  // Scrolling in whole pixels keeps the ramp exact at any size.
  const unsigned count = p.width * p.height;
  const auto scroll = static_cast<unsigned>(ks::fract(params.speed * p.time) * count);
  unsigned index = p.x + p.y * p.width + scroll;
  if (index >= count) index -= count;

  const float t = index * (1.0f / count);
  return make_float4(t, 1.0f - t, __saturatef(2.0f * t - 0.5f / 255.0f), 1.0f);
}
