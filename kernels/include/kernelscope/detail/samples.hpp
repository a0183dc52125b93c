// Conversions between floats and stored samples. They give the same bits on the GPU and the CPU.
#pragma once

#include <kernelscope/detail/formats.hpp>

namespace ks::detail {

KS_INLINE unsigned float_bits(float value) {
#ifdef __CUDA_ARCH__
  return __float_as_uint(value);
#else
  return __builtin_bit_cast(unsigned, value);
#endif
}

KS_INLINE float bits_float(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __uint_as_float(bits);
#else
  return __builtin_bit_cast(float, bits);
#endif
}

/// Clamps to 0..1 and rounds to nearest; NaN gives 0. Only the lowest byte is the result.
KS_INLINE unsigned to_unorm8(float value) {
#ifdef __CUDA_ARCH__
  // Adding 2^23 leaves the rounded integer in the low bits, at eight times a conversion's rate.
  return float_bits(fmaf(__saturatef(value), 255.0f, 8388608.0f));
#else
  if (!(value > 0.0f)) return 0;
  return value >= 1.0f ? 255U : (static_cast<unsigned>(static_cast<double>(value) * 510.0) + 1) / 2;
#endif
}

/// Rounds to nearest, ties to even.
KS_INLINE unsigned short to_half(float value) {
#ifdef __CUDA_ARCH__
  unsigned short half_bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half_bits) : "f"(value));
  return half_bits;
#else
  const unsigned sign = (float_bits(value) >> 16) & 0x8000U;
  const unsigned magnitude = float_bits(value) & 0x7fffffffU;
  if (magnitude > 0x7f800000U) return 0x7fff;
  unsigned rounded = 0x7c00;      // infinity, from 65520 up
  if (magnitude < 0x38800000U) {  // below 2^-14: floats near 0.5 have a subnormal half's spacing
    rounded = float_bits(bits_float(magnitude) + 0.5f) - float_bits(0.5f);
  } else if (magnitude < 0x477ff000U) {
    rounded = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
  }
  return static_cast<unsigned short>(sign | rounded);
#endif
}

KS_INLINE float from_half(unsigned short half_bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(half_bits));
  return value;
#else
  const unsigned sign = (half_bits & 0x8000U) << 16;
  const unsigned shifted = (half_bits & 0x7fffU) << 13;
  if (shifted >= 0x0f800000U) return bits_float(sign | 0x7f800000U | shifted);
  return bits_float(sign | float_bits(bits_float(shifted) * 0x1p112f));
#endif
}

/// Sample number `index` of a row, with integers scaled to 0..1.
KS_INLINE float load_sample(const void* row, int index, SampleType type) {
  switch (type) {
    case SampleType::uint8: return static_cast<const unsigned char*>(row)[index] / 255.0f;
    case SampleType::uint16: return static_cast<const unsigned short*>(row)[index] / 65535.0f;
    case SampleType::float16: return from_half(static_cast<const unsigned short*>(row)[index]);
    case SampleType::float32: break;
  }
  return static_cast<const float*>(row)[index];
}

}  // namespace ks::detail
