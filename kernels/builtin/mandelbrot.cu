// The Mandelbrot set: bound by arithmetic, not by memory.
#include <kernelscope/kernel.cuh>

struct Params {
  float2 center = {-0.7463f, 0.1102f};  // [-2, 2] The point in the middle of the frame
  float zoom = 420.0f;                  // [0.5, 20000] [log] At 1, the frame is 2.5 high
  int iterations = 512;                 // [1, 4096] [log] The most that a pixel gets
  float cycle = 0.05f;                  // [-1, 1] Turns of the palette in a second
};

// From deep blue through white to amber, and round again.
__device__ float4 palette(float turns) {
  const float angle = 6.2831853f * turns;
  return make_float4(0.5f - 0.5f * cosf(angle - 0.6f), 0.47f - 0.43f * cosf(angle),
                     0.5f - 0.45f * cosf(angle + 0.75f), 1.0f);
}

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float step = 2.5f / (params.zoom * p.height);
  const float cx = params.center.x + (p.x + 0.5f - 0.5f * p.width) * step;
  const float cy = params.center.y - (p.y + 0.5f - 0.5f * p.height) * step;

  float x = 0.0f;
  float y = 0.0f;
  for (int i = 0; i < params.iterations; ++i) {
    const float next_x = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next_x;
    const float squared = x * x + y * y;
    if (squared > 256.0f) {
      // The overshoot gives the fraction of an iteration, which removes the bands.
      const float escape = i + 4.0f - log2f(log2f(squared));
      return palette(0.62f * log2f(fmaxf(escape, 1.0f)) + 0.6f + params.cycle * p.time);
    }
  }
  return make_float4(0.0f, 0.0f, 0.0f, 1.0f);
}
