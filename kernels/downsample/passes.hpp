// The downsample kernels and their arguments. engine/frames/program/downsample_plan.cpp plans
// them.
#pragma once

#include <kernelscope/detail/launch.cuh>

#include "kernels/downsample/footprint.hpp"

namespace ks::downsample {

/// Where a pass writes: the frame, or an image of partial means that a later pass averages.
struct Output {
  Target frame;
  float* partial;          // null in the last pass; has the input's channels
  unsigned partial_pitch;  // floats
  bool encode_srgb;

  KS_DEVICE void store(int x, int y, float4 mean, int channels) const {
    if (partial != nullptr) {
      float* pixel = partial + 1ULL * partial_pitch * y + x * channels;
      pixel[0] = mean.x;
      if (channels > 1) pixel[1] = mean.y;
      if (channels > 2) pixel[2] = mean.z;
      if (channels > 3) pixel[3] = mean.w;
      return;
    }
    float4 color = detail::expand_channels(mean, channels);
    if (encode_srgb) {
      color = {linear_to_srgb(color.x), linear_to_srgb(color.y), linear_to_srgb(color.z), color.w};
    }
    frame.store_unchecked(x, y, color);
  }
};

inline constexpr int area_2x2_rows = 4;  // that a thread makes
inline constexpr int area_threads = 256;
inline constexpr int area_load_bytes = 16;
inline constexpr int box_threads = 128;
inline constexpr int box_strip_cells = 8;  // at most
inline constexpr int warp_threads = 32;
inline constexpr int loads_in_flight = 4;  // that a thread issues before it needs the first

#ifdef __CUDACC__
/// Placed in the mantissa of 2^23, a small integer converts with a subtraction.
KS_DEVICE float integer_as_float(unsigned word, unsigned byte_selector) {
  return __uint_as_float(__byte_perm(word, 0x4b000000, byte_selector)) - 0x1p23F;
}

KS_DEVICE float byte_as_float(unsigned word, int index) {
  return integer_as_float(word, 0x7440 + index);
}

template <SampleType Type>
constexpr int samples_per_load = area_load_bytes / sample_bytes(Type);

/// Sample `i` of a load. Integers are left unscaled.
template <SampleType Type>
KS_DEVICE float unpack(const uint4& load, int i) {
  const unsigned words[] = {load.x, load.y, load.z, load.w};
  const unsigned word = words[i * sample_bytes(Type) / 4];
  if constexpr (Type == SampleType::uint8) {
    return byte_as_float(word, i % 4);
  } else if constexpr (Type == SampleType::uint16) {
    return integer_as_float(word, i % 2 == 0 ? 0x7410 : 0x7432);
  } else if constexpr (Type == SampleType::float16) {
    return detail::from_half(static_cast<unsigned short>(word >> (i % 2 * 16)));
  } else {
    return __uint_as_float(word);
  }
}

/// What scales the result of unpack().
template <SampleType Type>
constexpr float unpacked_unit = Type == SampleType::uint8    ? 1 / 255.0F
                                : Type == SampleType::uint16 ? 1 / 65535.0F
                                                             : 1.0F;

/// Leaves the totals with each of `team` adjacent threads, a power of two. The whole warp calls it.
template <int Channels>
KS_DEVICE void add_up_in_team(float* sums, int team) {
#pragma unroll 1
  for (int step = team / 2; step > 0; step /= 2) {
    for (int c = 0; c < Channels; ++c) sums[c] += __shfl_xor_sync(~0U, sums[c], step);
  }
}
#endif

/// In area.cu, a block makes `tile_columns` pixels of one output row. Their input must span no more
/// than one load for each thread. The other two kernels have no tiles.
struct AreaPass {
  detail::Input input;  // its rows are whole loads long
  Output output;
  AreaAxis columns;
  AreaAxis rows;
  int tile_columns;
  int team_shift;  // 2^team_shift threads, at most a warp, add up one output pixel
};

/// An output pixel's footprint is cut into 2^cut_shift cells each way, and the pass makes one pixel
/// of each cell.
struct BoxPass {
  unsigned long long texture;
  int channels;
  Output output;
  float2 scale;
  int2 cut_shift;
  int tile_cells;        // across a block; if over 1, they span no more columns than it has threads
  int strip_cells;       // down a block
  int team_shift;        // 2^team_shift threads, at most a warp, add up a cell
  int row_shift;         // 2^row_shift threads hold the teams for a row of cells
  bool has_small_cells;  // then a thread fetches a whole cell, and the tile may span more
};

const void* area_kernel(SampleType type, bool decode_srgb);
const void* area_2x2_kernel();
const void* area_wide_kernel(SampleType type);
const void* box_kernel(int channels, bool decode_srgb);

/// Both filters on the CPU, as a detail::ShadeRows.
void downsample_rows(const detail::Launch* launch, const void* params, int first_row, int end_row,
                     volatile int2& at);

}  // namespace ks::downsample
