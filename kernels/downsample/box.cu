// The box filter, over a point-sampled, clamped texture. Fetching each texel once already takes as
// long as the memory does, so a block fetches a tile's texels once, whichever footprints share
// them. Its threads add up columns, and then teams add up those sums. A large footprint is cut into
// cells, so that no thread's loop grows with the ratio. One that is too small to be worth sharing
// has a thread to itself.
#include "kernels/downsample/passes.hpp"

namespace ks::downsample {
namespace {

template <int Channels>
struct alignas(Channels * sizeof(float)) Sums {
  float of[Channels];

  KS_DEVICE void operator+=(const Sums& other) {
    for (int c = 0; c < Channels; ++c) of[c] += other.of[c];
  }
};

template <int Channels, bool DecodeSrgb>
KS_DEVICE Sums<Channels> fetch(const BoxPass& pass, int column, int row) {
  Sums<Channels> texel;
  if constexpr (Channels == 1) {
    texel = {{tex2D<float>(pass.texture, column + 0.5F, row + 0.5F)}};
  } else {
    const float4 all = tex2D<float4>(pass.texture, column + 0.5F, row + 0.5F);
    texel = {{all.x, all.y, all.z, all.w}};
  }
  for (int c = 0; DecodeSrgb && c < Channels; ++c) {
    if (!is_alpha(c, pass.channels)) texel.of[c] = srgb_to_linear(texel.of[c]);
  }
  return texel;
}

template <int Channels>
using ColumnSums = Sums<Channels>[box_strip_cells][box_threads];

/// For each row of cells from `first_y`, the sum of every `step`-th of those columns.
template <int Channels, bool DecodeSrgb>
KS_DEVICE void add_up_columns(const BoxPass& pass, Footprint columns, int step, int first_y,
                              int end_y, ColumnSums<Channels>& sums) {
  constexpr int batch = Channels == 1 ? 9 : 5;  // of rows; more were no faster on an H100
  const int end_row = BoxCell(end_y - 1, pass.cut_shift.y, pass.scale.y).end;
  int y = first_y;
  BoxCell rows(y, pass.cut_shift.y, pass.scale.y);
  Sums<Channels> cell{};
#pragma unroll 1
  for (int top = rows.first; top < end_row; top += batch) {
    Sums<Channels> lines[batch] = {};
#pragma unroll 1
    for (int column = columns.first; column < columns.end; column += step) {
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (top + k < end_row) lines[k] += fetch<Channels, DecodeSrgb>(pass, column, top + k);
      }
    }
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      cell += lines[k];
      // When enlarging, several cells end in one row.
      while (rows.end == top + k + 1 && y < end_y) {
        sums[y - first_y][threadIdx.x] = cell;
        rows = BoxCell(++y, pass.cut_shift.y, pass.scale.y);
        cell = rows.first == top + k ? lines[k] : Sums<Channels>();
      }
    }
  }
}

}  // namespace

/// `Channels` is 1 or 4.
template <int Channels, bool DecodeSrgb>
__global__ void __launch_bounds__(box_threads, 8)
    downsample_box(const __grid_constant__ BoxPass pass) {
  __shared__ ColumnSums<Channels> sums;
  const int first_x = blockIdx.x * pass.tile_cells;
  const int end_x = min(first_x + pass.tile_cells, pass.output.frame.width << pass.cut_shift.x);
  const int first_y = blockIdx.y * pass.strip_cells;
  const int end_y = min(first_y + pass.strip_cells, pass.output.frame.height << pass.cut_shift.y);
  const int team = 1 << pass.team_shift;
  const int member = threadIdx.x & (team - 1);
  const int x = first_x + ((threadIdx.x & ((1 << pass.row_shift) - 1)) >> pass.team_shift);
  const BoxCell columns(x, pass.cut_shift.x, pass.scale.x);

  const int thread = threadIdx.x;
  Footprint fetched = columns;
  Footprint summed{thread, thread + 1};  // the threads whose sums make up this one's cell
  if (!pass.has_small_cells) {
    const int left = BoxCell(first_x, pass.cut_shift.x, pass.scale.x).first;
    fetched = {left + thread, BoxCell(end_x - 1, pass.cut_shift.x, pass.scale.x).end};
    summed = {columns.first - left, min(columns.end - left, box_threads)};
  }
  if (fetched.first < fetched.end) {
    add_up_columns<Channels, DecodeSrgb>(pass, fetched, pass.has_small_cells ? 1 : box_threads,
                                         first_y, end_y, sums);
  }
  __syncthreads();

  // A thread without a cell stays, for its warp's shuffles.
#pragma unroll 1
  for (int top = first_y; top < end_y; top += box_threads >> pass.row_shift) {
    const int y = top + (threadIdx.x >> pass.row_shift);
    const bool has_cell = x < end_x && y < end_y;
    Sums<Channels> cell{};
#pragma unroll 1
    for (int i = summed.first + member; has_cell && i < summed.end; i += team) {
      cell += sums[y - first_y][i];
    }
    add_up_in_team<Channels>(cell.of, team);
    if (!has_cell || member != 0) continue;
    // Scaled so that the plain mean of a pixel's cells is the mean of its footprint.
    const int texels =
        columns.whole_length * BoxCell(y, pass.cut_shift.y, pass.scale.y).whole_length;
    const float weight = __fdividef(1 << (pass.cut_shift.x + pass.cut_shift.y), texels);
    float mean[4] = {};
    for (int c = 0; c < Channels; ++c) mean[c] = cell.of[c] * weight;
    pass.output.store(x, y, {mean[0], mean[1], mean[2], mean[3]}, pass.channels);
  }
}

template <int Channels>
const void* box_kernel_for(bool decode_srgb) {
  return reinterpret_cast<const void*>(decode_srgb ? downsample_box<Channels, true>
                                                   : downsample_box<Channels, false>);
}

const void* box_kernel(int channels, bool decode_srgb) {
  return channels == 1 ? box_kernel_for<1>(decode_srgb) : box_kernel_for<4>(decode_srgb);
}

}  // namespace ks::downsample
