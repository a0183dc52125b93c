// The area filter for footprints that are wide and low. Summing down would leave a thread a single
// load, so a warp goes along the rows of one output pixel. The input has 1, 2 or 4 channels.
#include "kernels/downsample/passes.hpp"

namespace ks::downsample {
namespace {

/// Adds load number `index` of a row to output column `x`. Sample i goes to sums[i % 4].
template <SampleType Type>
KS_DEVICE void add_load(const AreaPass& pass, int x, Footprint columns, const uint4& load,
                        int index, float row_weight, float* sums) {
  constexpr int count = samples_per_load<Type>;
  const auto column_of = [&](int i) { return (index * count + i) >> (pass.input.channels / 2); };
  float part[4] = {};
  if (column_of(0) > columns.first && column_of(count - 1) < columns.end - 1) {
    row_weight *= pass.columns.weight(x, columns.first + 1);  // as all between the two ends weigh
#pragma unroll
    for (int i = 0; i < count; ++i) part[i % 4] += unpack<Type>(load, i);
  } else {
#pragma unroll
    for (int i = 0; i < count; ++i) {
      // A weight of zero would let a neighbour's NaN in.
      if (column_of(i) < columns.first || column_of(i) >= columns.end) continue;
      part[i % 4] += pass.columns.weight(x, column_of(i)) * unpack<Type>(load, i);
    }
  }
  for (int i = 0; i < 4; ++i) sums[i] += row_weight * part[i];
}

}  // namespace

/// A block is one warp wide.
template <SampleType Type>
__global__ void __launch_bounds__(area_threads)
    downsample_area_wide(const __grid_constant__ AreaPass pass) {
  constexpr int count = samples_per_load<Type>;
  const int x = blockIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (y >= pass.rows.outputs) return;
  const int channels = pass.input.channels;
  const Footprint columns = pass.columns.footprint(x);
  const Footprint rows = pass.rows.footprint(y);
  const int first_load = columns.first * channels / count + threadIdx.x;
  const int end_load = (columns.end * channels + count - 1) / count;

  float sums[4] = {};
#pragma unroll 1
  for (int row = rows.first; row < rows.end; ++row) {
    const auto* line = static_cast<const uint4*>(pass.input.row(row));
    const float row_weight = pass.rows.weight(y, row) * unpacked_unit<Type>;
#pragma unroll 1
    for (int base = first_load; base < end_load; base += loads_in_flight * warp_threads) {
      uint4 loads[loads_in_flight];
#pragma unroll
      for (int k = 0; k < loads_in_flight; ++k) {
        const int index = base + k * warp_threads;
        if (index < end_load) loads[k] = __ldg(line + index);
      }
#pragma unroll
      for (int k = 0; k < loads_in_flight; ++k) {
        const int index = base + k * warp_threads;
        if (index < end_load) add_load<Type>(pass, x, columns, loads[k], index, row_weight, sums);
      }
    }
  }
  add_up_in_team<4>(sums, warp_threads);
  if (channels < 4) {
    sums[0] += sums[2];
    sums[1] += sums[3];
  }
  if (channels < 2) sums[0] += sums[1];
  if (threadIdx.x == 0) pass.output.store(x, y, {sums[0], sums[1], sums[2], sums[3]}, channels);
}

const void* area_wide_kernel(SampleType type) {
  switch (type) {
    case SampleType::uint8:
      return reinterpret_cast<const void*>(downsample_area_wide<SampleType::uint8>);
    case SampleType::uint16:
      return reinterpret_cast<const void*>(downsample_area_wide<SampleType::uint16>);
    case SampleType::float16:
      return reinterpret_cast<const void*>(downsample_area_wide<SampleType::float16>);
    case SampleType::float32: break;
  }
  return reinterpret_cast<const void*>(downsample_area_wide<SampleType::float32>);
}

}  // namespace ks::downsample
