// Glowing threads on two travelling waves: what the first launch shows.
#include <kernelscope/kernel.cuh>

struct Params {
  int threads = 22;    // [2, 200] [log]
  float twist = 3.4f;  // [0, 12] How far the last thread lags behind the first, in radians
  float glow = 1.0f;   // [0.1, 10] [log]
  float speed = 1.0f;  // [-4, 4]
};

__device__ float2 on_circle(float angle) {
  return {cosf(angle), sinf(angle)};
}

// Adds two angles. From thread to thread, this is much cheaper than a sine.
__device__ float2 turned(float2 a, float2 by) {
  return {a.x * by.x - a.y * by.y, a.x * by.y + a.y * by.x};
}

__device__ float exposed(float light) {
  return sqrtf(light / (1.0f + light));
}

__device__ float4 shade(ks::Pixel p, const Params& params) {
  const float time = params.speed * p.time;
  const float x = p.uv.x - 0.5f;
  const float y = p.uv.y - 0.5f + 0.22f * x;
  const float step = 1.0f / params.threads;
  const float2 lag = on_circle(params.twist * step);
  const float2 lead = {lag.x * lag.x - lag.y * lag.y, -2.0f * lag.x * lag.y};  // twice, backwards
  float2 slow = on_circle(5.5f * x + 0.45f * time + 0.6f);
  float2 fast = on_circle(9.0f * x - 0.7f * time);

  float mint = 0.0f;
  float blue = 0.0f;
  float rose = 0.0f;
  for (int i = 0; i < params.threads; ++i) {
    const float distance = y - 0.25f * slow.y - 0.09f * fast.y;
    const float nearness = 1.25f + slow.x;  // the threads in front are brighter
    const float shine = nearness / (1.0f + 2.5e5f * distance * distance);
    const float along = i * step;
    mint += shine * (1.0f - along) * (1.0f - along);
    blue += shine * (1.0f - along) * along;
    rose += shine * along * along;
    slow = turned(slow, lag);
    fast = turned(fast, lead);
  }

  // The light burns out to white where many threads cross.
  const float gain = 30.0f * params.glow * step;
  return {exposed(0.0006f + gain * (0.04f * mint + 1.5f * rose)),
          exposed(0.001f + gain * (1.3f * mint + 0.1f * rose)),
          exposed(0.004f + gain * (0.6f * mint + 6.0f * blue + 0.35f * rose)), 1.0f};
}
