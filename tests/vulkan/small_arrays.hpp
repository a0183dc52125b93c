#pragma once

namespace ks::test {

/// It has each table and each kind of local array that the path moves. The angles are large enough
/// for the slow branches of sinf and sin.
inline constexpr const char* small_arrays_kernel = R"(
__device__ __noinline__ float picked(int x, int y) {
  float4 four[3];
  for (int i = 0; i < 3; ++i) four[i] = make_float4(x + i, y - i, x * i, 7);
  four[x % 3] = make_float4(1, 2, y, x);
  const float4 one = four[y % 3];
  return one.x + 3 * one.y + 5 * one.z + 7 * one.w;
}
__device__ __noinline__ long long widened(int x, int y) {
  int signed_words[4] = {-x, y, -y, x};
  signed_words[x % 4] -= 1000;
  return signed_words[y % 4];
}
__device__ float4 shade(ks::Pixel p) {
  const float angle = ldexpf(p.x + 0.5f, p.y);
  return make_float4(sinf(angle), sin(ldexp(p.x + 0.5, 8 * p.y)), picked(p.x, p.y),
                     widened(p.x, p.y) / 3);
})";

}  // namespace ks::test
