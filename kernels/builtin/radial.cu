// The squared distance from a point, in grey. Its slow slope shows a format's banding.
#include <kernelscope/kernel.cuh>

struct Params {
  float2 center = {0.5f, 0.5f};  // [0, 1] As a fraction of the frame
  float gain = 1.0f;             // [0, 8]
};

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float fx = static_cast<float>(p.x) / p.width - params.center.x;
  const float fy = static_cast<float>(p.y) / p.height - params.center.y;
  const float grey = params.gain * (fx * fx + fy * fy);
  return make_float4(grey, grey, grey, 1.0f);
}
