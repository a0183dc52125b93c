// Rings that spread from the middle. Change anything and save: the window follows.
#include <kernelscope/kernel.cuh>

// Each member becomes a control. Its comment gives the slider's range and the help.
struct Params {
  float frequency = 40.0f;                 // [1, 400] [log] How close the rings are
  float speed = 3.0f;                      // [-10, 10]
  float4 tint = {1.0f, 0.6f, 0.2f, 1.0f};  // [color]
};

// Gives one pixel's colour: red, green, blue and alpha. Row 0 is the top row.
__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float2 from_middle = {(p.uv.x - 0.5f) * p.width / p.height, p.uv.y - 0.5f};
  const float phase = params.frequency * ks::length(from_middle) - params.speed * p.time;
  const float4 dark = {0.02f, 0.03f, 0.08f, 1.0f};
  return ks::mix(dark, params.tint, 0.5f + 0.5f * sinf(phase));
}
