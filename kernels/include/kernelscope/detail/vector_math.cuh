// Arithmetic on float2, float3 and float4. The operators are templates, so a file's own win.
#pragma once

#include <kernelscope/detail/formats.hpp>

namespace ks::detail {

template <typename V>
struct Lanes {};

template <>
struct Lanes<float2> {
  using Scalar = float;
  static KS_INLINE float2 all(float s) { return {s, s}; }
  static KS_INLINE float sum(float2 v) { return v.x + v.y; }
  template <typename F>
  static KS_INLINE float2 zip(float2 a, float2 b, F f) {
    return {f(a.x, b.x), f(a.y, b.y)};
  }
};

template <>
struct Lanes<float3> {
  using Scalar = float;
  static KS_INLINE float3 all(float s) { return {s, s, s}; }
  static KS_INLINE float sum(float3 v) { return v.x + v.y + v.z; }
  template <typename F>
  static KS_INLINE float3 zip(float3 a, float3 b, F f) {
    return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z)};
  }
};

template <>
struct Lanes<float4> {
  using Scalar = float;
  static KS_INLINE float4 all(float s) { return {s, s, s, s}; }
  static KS_INLINE float sum(float4 v) { return v.x + v.y + v.z + v.w; }
  template <typename F>
  static KS_INLINE float4 zip(float4 a, float4 b, F f) {
    return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w)};
  }
};

/// float, for the three vector types alone.
template <typename V>
using ScalarOf = typename Lanes<V>::Scalar;

}  // namespace ks::detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators
#define KS_VECTOR_OPERATOR(op, assign)                                               \
  template <typename V, typename = ks::detail::ScalarOf<V>>                          \
  KS_INLINE V operator op(V a, V b) {                                                \
    return ks::detail::Lanes<V>::zip(a, b, [](float l, float r) { return l op r; }); \
  }                                                                                  \
  template <typename V>                                                              \
  KS_INLINE V operator op(V a, ks::detail::ScalarOf<V> b) {                          \
    return operator op<V, float>(a, ks::detail::Lanes<V>::all(b));                   \
  }                                                                                  \
  template <typename V>                                                              \
  KS_INLINE V operator op(ks::detail::ScalarOf<V> a, V b) {                          \
    return operator op<V, float>(ks::detail::Lanes<V>::all(a), b);                   \
  }                                                                                  \
  template <typename V, typename = ks::detail::ScalarOf<V>>                          \
  KS_INLINE V& operator assign(V& a, V b) {                                          \
    return a = operator op<V, float>(a, b);                                          \
  }                                                                                  \
  template <typename V>                                                              \
  KS_INLINE V& operator assign(V& a, ks::detail::ScalarOf<V> b) {                    \
    return a = operator op<V, float>(a, ks::detail::Lanes<V>::all(b));               \
  }
// NOLINTEND(bugprone-macro-parentheses)

KS_VECTOR_OPERATOR(+, +=)
KS_VECTOR_OPERATOR(-, -=)
KS_VECTOR_OPERATOR(*, *=)
KS_VECTOR_OPERATOR(/, /=)
#undef KS_VECTOR_OPERATOR

template <typename V, typename = ks::detail::ScalarOf<V>>
KS_INLINE V operator-(V a) {
  return ks::detail::Lanes<V>::zip(a, a, [](float l, float /*same*/) { return -l; });
}

namespace ks {

template <typename V>
KS_INLINE detail::ScalarOf<V> dot(V a, V b) {
  return detail::Lanes<V>::sum(a * b);
}

template <typename V>
KS_INLINE detail::ScalarOf<V> length(V v) {
  return sqrtf(ks::dot(v, v));
}

template <typename V>
KS_INLINE V normalize(V v) {
  return v / ks::length(v);
}

/// `a` at t = 0, and `b` at t = 1. For floats and vectors.
template <typename V>
KS_INLINE V mix(V a, V b, float t) {
  return a + (b - a) * t;
}

// Templates too, so that a file's own win even after `using namespace ks`.
template <typename = void>
KS_INLINE float clamp(float value, float low, float high) {
  return fminf(fmaxf(value, low), high);
}

template <typename V>
KS_INLINE V clamp(V v, detail::ScalarOf<V> low, detail::ScalarOf<V> high) {
  return detail::Lanes<V>::zip(v, v,
                               [=](float l, float /*same*/) { return ks::clamp(l, low, high); });
}

template <typename = void>
KS_INLINE float fract(float value) {
  return value - floorf(value);
}

/// 0 up to `from`, 1 from `to` on, and an S-curve between.
template <typename = void>
KS_INLINE float smoothstep(float from, float to, float value) {
  const float t = ks::clamp((value - from) / (to - from), 0.0f, 1.0f);
  return t * t * (3.0f - 2.0f * t);
}

template <typename = void>
KS_INLINE float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Mirrors a direction in a surface. The normal must have length 1.
template <typename V>
KS_INLINE V reflect(V direction, V normal) {
  return direction - normal * (2.0f * ks::dot(direction, normal));
}

}  // namespace ks
