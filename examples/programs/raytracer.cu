// A ray tracer into its own vector class. A first kernel seeds a cuRAND state for each pixel.
#include <curand_kernel.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

class vec3 {
 public:
  vec3() = default;
  __host__ __device__ vec3(float x, float y, float z) : e{x, y, z} {}
  __device__ float operator[](int i) const { return e[i]; }
  __device__ vec3 operator+(const vec3& v) const { return {e[0] + v[0], e[1] + v[1], e[2] + v[2]}; }
  __device__ vec3 operator-(const vec3& v) const { return {e[0] - v[0], e[1] - v[1], e[2] - v[2]}; }
  __device__ vec3 operator*(const vec3& v) const { return {e[0] * v[0], e[1] * v[1], e[2] * v[2]}; }
  __device__ vec3 operator*(float k) const { return {e[0] * k, e[1] * k, e[2] * k}; }
  __device__ float dot(const vec3& v) const { return e[0] * v[0] + e[1] * v[1] + e[2] * v[2]; }
  __device__ vec3 unit() const { return *this * rsqrtf(dot(*this)); }

 private:
  float e[3];
};

struct sphere {
  vec3 center;
  float radius;
  vec3 albedo;
  bool mirror;
};

__device__ vec3 random_direction(curandState* state) {
  const float z = 2 * curand_uniform(state) - 1;
  const float angle = 6.2831853f * curand_uniform(state);
  const float ring = sqrtf(fmaxf(0, 1 - z * z));
  return {ring * cosf(angle), ring * sinf(angle), z};
}

__device__ vec3 trace(vec3 origin, vec3 direction, curandState* state) {
  const sphere world[] = {{{0, -200.5f, -2}, 200, {0.6f, 0.6f, 0.55f}, false},
                          {{-1.05f, 0, -2.2f}, 0.5f, {0.85f, 0.25f, 0.2f}, false},
                          {{0, 0, -2.6f}, 0.5f, {0.9f, 0.85f, 0.7f}, true},
                          {{1.05f, 0, -2.2f}, 0.5f, {0.15f, 0.35f, 0.8f}, false}};
  vec3 carried(1, 1, 1);
  for (int bounce = 0; bounce < 8; ++bounce) {
    const sphere* hit = nullptr;
    float nearest = 1e9f;
    for (const sphere& ball : world) {
      const vec3 offset = ball.center - origin;
      const float along = offset.dot(direction);
      const float inside = along * along - offset.dot(offset) + ball.radius * ball.radius;
      const float distance = along - sqrtf(fmaxf(inside, 0));
      if (inside <= 0 || distance < 1e-3f || distance >= nearest) continue;
      nearest = distance;
      hit = &ball;
    }
    if (hit == nullptr) {
      return carried * (vec3(0.85f, 0.9f, 1) - vec3(0.5f, 0.3f, 0) * fabsf(direction[1]));
    }
    origin = origin + direction * nearest;
    const vec3 normal = (origin - hit->center).unit();
    direction = hit->mirror ? direction - normal * (2 * direction.dot(normal))
                            : (normal + random_direction(state) * 0.999f).unit();
    carried = carried * hit->albedo;
  }
  return {0, 0, 0};
}

__global__ void render_init(int max_x, int max_y, curandState* rand_state) {
  const int i = threadIdx.x + blockIdx.x * blockDim.x;
  const int j = threadIdx.y + blockIdx.y * blockDim.y;
  if (i < max_x && j < max_y) curand_init(7 + j * max_x + i, 0, 0, &rand_state[j * max_x + i]);
}

__global__ void render(vec3* fb, int max_x, int max_y, int samples, curandState* rand_state) {
  const int i = threadIdx.x + blockIdx.x * blockDim.x;
  const int j = threadIdx.y + blockIdx.y * blockDim.y;
  if (i >= max_x || j >= max_y) return;
  curandState state = rand_state[j * max_x + i];
  vec3 sum(0, 0, 0);
  for (int s = 0; s < samples; ++s) {
    const float u = (i + curand_uniform(&state) - 0.5f * max_x) / max_y;
    const float v = (j + curand_uniform(&state) - 0.55f * max_y) / max_y;
    sum = sum + trace({0, 0.2f, 0}, vec3(u, v, -1).unit(), &state);
  }
  rand_state[j * max_x + i] = state;
  fb[j * max_x + i] = {sqrtf(sum[0] / samples), sqrtf(sum[1] / samples), sqrtf(sum[2] / samples)};
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::cerr << cudaGetErrorString(status) << '\n';
  std::exit(1);
}

int main(int argc, char** argv) {
  const int nx = 600;
  const int ny = 300;
  std::vector<vec3> picture(nx * ny);
  vec3* fb = nullptr;
  curandState* rand_state = nullptr;
  check(cudaMalloc(&fb, picture.size() * sizeof(vec3)));
  check(cudaMalloc(&rand_state, picture.size() * sizeof(curandState)));
  const dim3 blocks(nx / 8 + 1, ny / 8 + 1);
  const dim3 threads(8, 8);
  render_init<<<blocks, threads>>>(nx, ny, rand_state);
  render<<<blocks, threads>>>(fb, nx, ny, 32, rand_state);
  check(cudaMemcpy(picture.data(), fb, picture.size() * sizeof(vec3), cudaMemcpyDeviceToHost));

  std::ofstream file(argc > 1 ? argv[1] : "raytracer.pfm", std::ios::binary);
  file << "PF\n" << nx << ' ' << ny << "\n-1\n";  // bottom row first, as it was traced
  file.write(reinterpret_cast<const char*>(picture.data()), picture.size() * sizeof(vec3));
  return file.flush() ? 0 : 1;
}
