// The box filter, as tutorials write it: a loop over a point-sampled, clamped texture. A large
// footprint is cut into cells, so that no thread's loop grows with the ratio.
#include "kernels/downsample/passes.hpp"

namespace ks::downsample {
namespace {

KS_DEVICE Footprint cell_of(Footprint whole, int cell, int cells) {
  const int length = whole.end - whole.first;
  return {whole.first + length * cell / cells, whole.first + length * (cell + 1) / cells};
}

}  // namespace

__global__ void downsample_box(const __grid_constant__ BoxPass pass) {
  const int cell_x = blockIdx.x * blockDim.x + threadIdx.x;
  const int cell_y = blockIdx.y * blockDim.y + threadIdx.y;
  const int x = cell_x / pass.cells_x;
  const int y = cell_y / pass.cells_y;
  if (x >= pass.output.frame.width || y >= pass.output.frame.height) return;

  const Footprint all_columns = box_footprint(x, pass.scale.x);
  const Footprint all_rows = box_footprint(y, pass.scale.y);
  const Footprint columns = cell_of(all_columns, cell_x % pass.cells_x, pass.cells_x);
  const Footprint rows = cell_of(all_rows, cell_y % pass.cells_y, pass.cells_y);
  // Scaled so that the plain mean of a pixel's cells is the mean of its footprint.
  const float weight = static_cast<float>(pass.cells_x * pass.cells_y) /
                       ((all_columns.end - all_columns.first) * (all_rows.end - all_rows.first));

  float sum[4] = {};
  for (int row = rows.first; row < rows.end; ++row) {
    for (int column = columns.first; column < columns.end; ++column) {
      const float4 texel = tex2D<float4>(pass.texture, column + 0.5F, row + 0.5F);
      const float values[] = {texel.x, texel.y, texel.z, texel.w};
      for (int c = 0; c < 4; ++c) {
        const bool decode = pass.decode_srgb && !is_alpha(c, pass.channels);
        sum[c] += decode ? srgb_to_linear(values[c]) : values[c];
      }
    }
  }
  pass.output.store(cell_x, cell_y,
                    {sum[0] * weight, sum[1] * weight, sum[2] * weight, sum[3] * weight},
                    pass.channels);
}

const void* box_kernel() {
  return reinterpret_cast<const void*>(downsample_box);
}

}  // namespace ks::downsample
