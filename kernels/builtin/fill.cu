// One colour everywhere: nothing but stores.
#include <kernelscope/kernel.cuh>

struct Params {
  float4 color = {1, 0, 0, 1};  // [color]
};

__device__ float4 shade(ks::Pixel /*p*/, const Params& params) {
  return params.color;
}
