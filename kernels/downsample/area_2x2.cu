// The area filter for an RGBA8 input whose footprints are at most 2x2: halving, and enlarging.
// So few pixels are shared that a trip through shared memory would cost more than it saves.
#include "kernels/downsample/passes.hpp"

namespace ks::downsample {
namespace {

/// The two ends of a footprint, which may be one pixel, and the weight of the first.
struct Taps {
  int first;
  int last;
  float weight;

  KS_DEVICE Taps(const AreaAxis& axis, int output)
      : first(axis.footprint(output).first),
        last(axis.footprint(output).end - 1),
        weight(axis.weight(output, first)) {}
};

}  // namespace

__global__ void downsample_area_2x2(const __grid_constant__ AreaPass pass) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= pass.columns.outputs) return;
  const int top = blockIdx.y * area_2x2_rows;
  const Taps across(pass.columns, x);

  // All of a thread's loads are issued before the first is needed.
  unsigned texels[area_2x2_rows][4];
  float upper_weights[area_2x2_rows];
#pragma unroll
  for (int k = 0; k < area_2x2_rows; ++k) {
    const Taps down(pass.rows, min(top + k, pass.rows.outputs - 1));
    upper_weights[k] = down.weight;
    for (int tap = 0; tap < 4; ++tap) {
      const auto* row =
          static_cast<const unsigned*>(pass.input.row(tap < 2 ? down.first : down.last));
      texels[k][tap] =
          __ldg(row + static_cast<unsigned>(tap % 2 == 0 ? across.first : across.last));
    }
  }
#pragma unroll
  for (int k = 0; k < area_2x2_rows; ++k) {
    float mean[4] = {};
    for (int tap = 0; tap < 4; ++tap) {
      const float weight = (tap < 2 ? upper_weights[k] : 1 - upper_weights[k]) *
                           ((tap % 2 == 0 ? across.weight : 1 - across.weight) * (1 / 255.0F));
      for (int c = 0; c < 4; ++c) mean[c] += weight * byte_as_float(texels[k][tap], c);
    }
    if (top + k >= pass.rows.outputs) return;
    pass.output.frame.store_unchecked(x, top + k, {mean[0], mean[1], mean[2], mean[3]});
  }
}

const void* area_2x2_kernel() {
  return reinterpret_cast<const void*>(downsample_area_2x2);
}

}  // namespace ks::downsample
