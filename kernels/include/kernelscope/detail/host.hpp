// What CUDA gives device code for free, for kernels that the C++ compiler builds for the CPU.
// Functions that a C library may have too are templates, so that its own win without a clash.
#pragma once

#include <vector_functions.h>

#ifndef KS_MATH_IS_DECLARED
#include <cassert>
#include <cmath>
#include <cstdio>
#endif

#include <kernelscope/detail/math_list.hpp>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): these are CUDA's names
// NOLINTBEGIN(bugprone-macro-parentheses)

namespace ks::detail {
// Newer GCCs refuse the built-in itself in a signature.
template <typename A, typename B>
inline constexpr bool is_same = __is_same(A, B);
}  // namespace ks::detail

// As in CUDA, sin(x) of a float is a float, and abs(x) does not go through an int.
#define KS_FOR_FLOAT    \
  template <typename T> \
    requires(ks::detail::is_same<T, float>)
#define KS_FLOAT_OVERLOAD_1(name) \
  KS_FOR_FLOAT T name(T x) {      \
    return name##f(x);            \
  }
#define KS_FLOAT_OVERLOAD_2(name) \
  KS_FOR_FLOAT T name(T x, T y) { \
    return name##f(x, y);         \
  }
KS_MATH_OF_1(KS_FLOAT_OVERLOAD_1)
KS_MATH_OF_2(KS_FLOAT_OVERLOAD_2)

#define KS_MIN_MAX(Result, A, B)                                    \
  inline Result min(A a, B b) {                                     \
    return static_cast<Result>(a) < static_cast<Result>(b) ? a : b; \
  }                                                                 \
  inline Result max(A a, B b) {                                     \
    return static_cast<Result>(a) < static_cast<Result>(b) ? b : a; \
  }
KS_MIN_MAX(int, int, int)
KS_MIN_MAX(unsigned, unsigned, unsigned)
KS_MIN_MAX(unsigned, int, unsigned)
KS_MIN_MAX(unsigned, unsigned, int)
KS_MIN_MAX(long, long, long)
KS_MIN_MAX(unsigned long, unsigned long, unsigned long)
KS_MIN_MAX(long long, long long, long long)
KS_MIN_MAX(unsigned long long, unsigned long long, unsigned long long)

// clang-format off
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }

#define KS_FOR_REAL template <typename T> requires(ks::detail::is_same<T, float> || ks::detail::is_same<T, double>)
KS_FOR_REAL T abs(T x) { return fabs(x); }
KS_FOR_REAL T rsqrt(T x) { return 1 / sqrt(x); }
KS_FOR_REAL bool isnan(T x) { return __builtin_isnan(x); }
KS_FOR_REAL bool isinf(T x) { return __builtin_isinf(x); }
KS_FOR_REAL bool isfinite(T x) { return __builtin_isfinite(x); }
KS_FOR_REAL bool signbit(T x) { return __builtin_signbit(x); }
KS_FOR_FLOAT T fma(T x, T y, T z) { return fmaf(x, y, z); }

template <typename = void> float rsqrtf(float x) { return 1 / sqrtf(x); }
template <typename = void> float sinpif(float x) { return static_cast<float>(sin(M_PI * x)); }
template <typename = void> float cospif(float x) { return static_cast<float>(cos(M_PI * x)); }
inline void sincospif(float x, float* sine, float* cosine) { *sine = sinpif(x), *cosine = cospif(x); }
inline float rcbrtf(float x) { return 1 / cbrtf(x); }
inline float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
inline float norm3df(float x, float y, float z) { return hypotf(hypotf(x, y), z); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline float fdividef(float x, float y) { return x / y; }

// The C library declares these names for its own use, and does not export them.
#define __sinf sinf
#define __cosf cosf
#define __tanf tanf
#define __tanhf tanhf
#define __sincosf sincosf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf

inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1.0f) : 0.0f; }
inline float __fdividef(float x, float y) { return x / y; }
inline float __fadd_rn(float x, float y) { return x + y; }
inline float __fsub_rn(float x, float y) { return x - y; }
inline float __fmul_rn(float x, float y) { return x * y; }
inline float __fdiv_rn(float x, float y) { return x / y; }
inline float __fmaf_rn(float x, float y, float z) { return fmaf(x, y, z); }
inline float __frcp_rn(float x) { return 1 / x; }
inline float __fsqrt_rn(float x) { return sqrtf(x); }
inline float __frsqrt_rn(float x) { return rsqrtf(x); }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline float __int2float_rn(int x) { return static_cast<float>(x); }
inline float __uint2float_rn(unsigned x) { return static_cast<float>(x); }

// The GPU's conversions saturate, and NaN gives 0.
inline int __float2int_rz(float x) {
  return isnan(x) ? 0 : static_cast<int>(fmin(fmax(double{x}, -0x1p31), 0x1p31 - 1));
}
inline int __float2int_rn(float x) { return __float2int_rz(rintf(x)); }
inline int __float2int_rd(float x) { return __float2int_rz(floorf(x)); }
inline int __float2int_ru(float x) { return __float2int_rz(ceilf(x)); }
inline unsigned __float2uint_rz(float x) {
  return static_cast<unsigned>(fmin(fmax(double{x}, 0.0), 0x1p32 - 1));
}
inline unsigned __float2uint_rn(float x) { return __float2uint_rz(rintf(x)); }

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(unsigned x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline unsigned __umulhi(unsigned x, unsigned y) { return (1ULL * x * y) >> 32; }
inline unsigned __brev(unsigned x) {
  unsigned reversed = 0;
  for (int bit = 0; bit < 32; ++bit) reversed |= (x >> bit & 1U) << (31 - bit);
  return reversed;
}
template <typename T> T __ldg(const T* address) { return *address; }
// clang-format on

#undef KS_FOR_FLOAT
#undef KS_FOR_REAL
#undef KS_FLOAT_OVERLOAD_1
#undef KS_FLOAT_OVERLOAD_2
#undef KS_MIN_MAX

// NOLINTEND(bugprone-macro-parentheses)
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
