// Which input pixels an output pixel covers, and what they count for. For the GPU and the CPU.
#pragma once

#include <kernelscope/detail/formats.hpp>

#include <cmath>

namespace ks::downsample {

/// Input pixels along one axis, from `first` up to but not including `end`.
struct Footprint {
  int first;
  int end;
};

/// One axis of the area filter. Lengths are in units of 1/(inputs · outputs), so that every
/// pixel's edge is a whole number, and coverage is exact.
class AreaAxis {
 public:
  AreaAxis(int input_count, int output_count)
      : inputs(input_count), outputs(output_count), per_input_(1.0F / input_count) {
    while ((1U << (shift_ - 31)) < static_cast<unsigned>(outputs)) ++shift_;
    multiplier_ = static_cast<unsigned>((1ULL << shift_) / outputs + 1);
  }

  [[nodiscard]] KS_INLINE Footprint footprint(int output) const {
    return {divide(output * inputs), divide((output + 1) * inputs - 1) + 1};
  }

  /// The share of `output` that `input` covers.
  [[nodiscard]] KS_INLINE float weight(int output, int input) const {
    const int input_edge = input * outputs;
    const int output_edge = output * inputs;
    const int low = input_edge > output_edge ? input_edge : output_edge;
    const int input_end = input_edge + outputs;
    const int output_end = output_edge + inputs;
    return static_cast<float>((input_end < output_end ? input_end : output_end) - low) * per_input_;
  }

  int inputs;
  int outputs;

 private:
  /// length / outputs, exact below 2^31. A GPU has no integer divider.
  [[nodiscard]] KS_INLINE int divide(int length) const {
    return static_cast<int>(1ULL * static_cast<unsigned>(length) * multiplier_ >> shift_);
  }

  float per_input_;
  unsigned multiplier_ = 0;
  int shift_ = 31;
};

/// The box filter's footprint, which takes in both ends. It may pass the edge: reads are clamped.
KS_INLINE Footprint box_footprint(int output, float scale) {
  return {static_cast<int>(static_cast<float>(output) * scale),
          static_cast<int>(static_cast<float>(output + 1) * scale) + 1};
}

/// Along one axis, a part of a box footprint that is cut in 2^cut_shift.
struct BoxCell : Footprint {
  int whole_length;  // of the footprint

  KS_INLINE BoxCell(int index, int cut_shift, float scale) : Footprint{} {
    const Footprint whole = box_footprint(index >> cut_shift, scale);
    const int part = index & ((1 << cut_shift) - 1);
    whole_length = whole.end - whole.first;
    first = whole.first + (whole_length * part >> cut_shift);
    end = whole.first + (whole_length * (part + 1) >> cut_shift);
  }
};

KS_INLINE bool is_alpha(int channel, int channels) {
  return channels % 2 == 0 && channel == channels - 1;
}

/// For a positive base: much shorter than powf(), which covers every special case.
KS_INLINE float power(float base, float exponent) {
  return exp2f(exponent * log2f(base));
}

KS_INLINE float srgb_to_linear(float value) {
  return value <= 0.04045F ? value / 12.92F : power((value + 0.055F) / 1.055F, 2.4F);
}

KS_INLINE float linear_to_srgb(float value) {
  return value <= 0.0031308F ? value * 12.92F : 1.055F * power(value, 1 / 2.4F) - 0.055F;
}

}  // namespace ks::downsample
