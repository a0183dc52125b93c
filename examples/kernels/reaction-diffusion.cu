// Gray-Scott reaction and diffusion: coral that grows. Hold the right mouse button to seed more.
#include <kernelscope/kernel.cuh>

struct Params {
  float feed = 0.042f;   // [0.02, 0.07] How fast the food is replaced
  float kill = 0.0622f;  // [0.05, 0.07] How fast the coral dies
  float vary = 0.0026f;  // [0, 0.01] Raises kill from left to right: mazes turn into spots
};

// A frame is all that the next one gets, so the picture holds the state: red is the coral, and
// green is the food that it has eaten. Blue is there for looks.
__device__ float4 to_color(float food, float coral) {
  const float eaten = 1.0f - food;
  return {coral * 3.2f, eaten * 1.1f, 0.12f + 1.3f * eaten - 2.1f * coral, 1.0f};
}

// The food in x, and the coral in y.
__device__ float2 state_at(const ks::Pixel& p, int dx, int dy) {
  const float4 color = p.previous(p.x + dx, p.y + dy);
  return {1.0f - color.y / 1.1f, color.x / 3.2f};
}

// Seeds lie on a sunflower's spiral: number i is sqrt(i) steps out, and turned by i golden angles.
__device__ bool is_seed(float2 from_center) {
  constexpr float step = 36.0f;
  constexpr float size = 5.0f;
  const float inner = fmaxf(ks::length(from_center) - size, 0.0f) / step;
  for (int i = inner * inner; sqrtf(i) < inner + 2 * size / step; ++i) {
    const float2 direction = {cosf(2.39996f * i), sinf(2.39996f * i)};
    if (ks::length(from_center - direction * (step * sqrtf(i))) < size) return true;
  }
  return false;
}

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float2 here = make_float2(p.x, p.y);
  const float4 seed = to_color(0.4f, 0.3f);
  if (p.frame == 0) {
    return is_seed(here - make_float2(p.width, p.height) / 2.0f) ? seed : to_color(1.0f, 0.0f);
  }
  if (p.mouse_down && ks::length(here - p.mouse) < 8.0f) return seed;

  const float2 now = state_at(p, 0, 0);
  const float2 sides =
      state_at(p, -1, 0) + state_at(p, 1, 0) + state_at(p, 0, -1) + state_at(p, 0, 1);
  const float2 corners =
      state_at(p, -1, -1) + state_at(p, 1, -1) + state_at(p, -1, 1) + state_at(p, 1, 1);
  const float2 laplacian = 0.2f * sides + 0.05f * corners - now;

  // Food spreads twice as fast as coral, and that difference makes the pattern.
  const float growth = now.x * now.y * now.y;
  const float kill = params.kill + params.vary * (2.0f * p.uv.x - 1.0f);
  const float food = now.x + laplacian.x - growth + params.feed * (1.0f - now.x);
  const float coral = now.y + 0.5f * laplacian.y + growth - (params.feed + kill) * now.y;
  // Traces of coral would become subnormal numbers, which are slow on a CPU.
  return to_color(__saturatef(food), coral > 1e-10f ? fminf(coral, 1.0f) : 0.0f);
}
