// NVRTC reads this before a user's file. It has what device code takes from the system's headers,
// which NVRTC cannot read. The integer types agree with the toolkit's <cuda/std/cstdint>.
#pragma once

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
using intptr_t = int64_t;
using uintptr_t = uint64_t;
using uint = unsigned;
using ushort = unsigned short;
using ulong = unsigned long;

#define CHAR_BIT 8
#define UCHAR_MAX 255
#define SHRT_MAX 0x7fff
#define SHRT_MIN (-SHRT_MAX - 1)
#define USHRT_MAX 0xffff
#define INT_MAX 0x7fffffff
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 0xffffffff
#define LLONG_MAX 0x7fffffffffffffffLL
#define ULLONG_MAX 0xffffffffffffffffULL
#define UINT8_MAX UCHAR_MAX
#define INT16_MAX SHRT_MAX
#define INT16_MIN SHRT_MIN
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LLONG_MAX
#define UINT64_MAX ULLONG_MAX
#define RAND_MAX INT_MAX

#define FLT_EPSILON 0x1p-23f
#define FLT_MIN 0x1p-126f
#define FLT_MAX 0x1.fffffep127f
#define DBL_EPSILON 0x1p-52
#define DBL_MIN 0x1p-1022
#define DBL_MAX 0x1.fffffffffffffp1023
#define INFINITY __builtin_bit_cast(float, 0x7f800000)
#define NAN __builtin_bit_cast(float, 0x7fc00000)
#define HUGE_VALF INFINITY

#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))

#include <kernelscope/detail/math_list.hpp>

#include "math_constants.hpp"

// NVRTC has each function for floats and for doubles, which makes sqrt(2) and fmod(x, 1.0)
// ambiguous. As in <cmath>, integers and mixed arguments become doubles.
namespace ks::detail {
template <bool AreNumbers>
struct Promoted {};
template <>
struct Promoted<true> {
  using Type = double;
};
template <typename... T>
using DoubleFor = typename Promoted<((!__is_class(T) && !__is_union(T)) && ...)>::Type;
}  // namespace ks::detail

#define KS_PROMOTE_1(name)                        \
  template <typename T>                           \
  __device__ ks::detail::DoubleFor<T> name(T x) { \
    return name(double(x));                       \
  }                                               \
  namespace std {                                 \
  using ::name;                                   \
  }
#define KS_PROMOTE_2(name)                                \
  template <typename A, typename B>                       \
  __device__ ks::detail::DoubleFor<A, B> name(A a, B b) { \
    return name(double(a), double(b));                    \
  }                                                       \
  namespace std {                                         \
  using ::name;                                           \
  }
KS_MATH_OF_1(KS_PROMOTE_1)
KS_MATH_OF_2(KS_PROMOTE_2)

namespace std {

using ::int16_t, ::int32_t, ::int64_t, ::int8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uint8_t;
using ::intptr_t, ::memcpy, ::memset, ::printf, ::ptrdiff_t, ::size_t, ::uintptr_t;

using ::abs, ::fma, ::isfinite, ::isinf, ::isnan, ::signbit;

template <typename T>
__device__ constexpr const T& min(const T& a, const T& b) {
  return b < a ? b : a;
}

template <typename T>
__device__ constexpr const T& max(const T& a, const T& b) {
  return a < b ? b : a;
}

template <typename T>
__device__ constexpr const T& clamp(const T& value, const T& low, const T& high) {
  return std::min(std::max(value, low), high);
}

}  // namespace std
