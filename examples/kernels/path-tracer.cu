// A progressive path tracer: each frame adds samples, and the noise fades.
#include <kernelscope/kernel.cuh>

struct Params {                          // [reset]
  float orbit = 0.0f;                    // [-180, 180] The camera's place, in degrees
  float aperture = 0.06f;                // [0, 0.4] A wider lens blurs what is out of focus
  float sun_height = 28.0f;              // [2, 90] In degrees
  float3 paint = {0.75f, 0.08f, 0.05f};  // [color] Of the ball on the left
  float roughness = 0.08f;               // [0, 1] Of the golden ball
  int bounces = 8;                       // [1, 32]
  int samples = 1;                       // [1, 64] [log] For each pixel, in each frame
};

constexpr float degrees = M_PI / 180;
constexpr float far_away = 1e9f;

// A permuted congruential generator.
struct Random {
  unsigned state;

  __device__ unsigned bits() {
    state = state * 747796405U + 2891336453U;
    const unsigned word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
    return (word >> 22) ^ word;
  }
  __device__ float uniform() { return (bits() >> 8) * 0x1p-24f; }
  __device__ float2 on_circle() {
    const float angle = 360 * degrees * uniform();
    return {__cosf(angle), __sinf(angle)};
  }
  __device__ float3 on_sphere() {
    const float z = 2 * uniform() - 1;
    const float2 ring = on_circle() * sqrtf(1 - z * z);
    return {ring.x, ring.y, z};
  }
};

enum class Material { matte, lacquer, metal, glass };

struct Ray {
  float3 origin;
  float3 direction;  // of length 1
};

struct Hit {
  float distance = far_away;
  float3 normal{};
  Material material = Material::matte;
  float3 color{};
};

__device__ void hit_floor(const Ray& ray, Hit& nearest) {
  if (ray.direction.y > -1e-6f) return;
  const float distance = -ray.origin.y / ray.direction.y;
  const float3 at = ray.origin + ray.direction * distance;
  const bool dark = ks::fract((floorf(at.x + at.z) + floorf(at.x - at.z)) / 2) > 0;
  const float3 color = dark ? float3{0.13f, 0.16f, 0.2f} : float3{0.62f, 0.6f, 0.56f};
  if (distance > 1e-3f) nearest = {distance, {0, 1, 0}, Material::matte, color};
}

// A ball that rests on the floor.
__device__ void hit_ball(const Ray& ray, float2 place, float radius, Material material,
                         float3 color, Hit& nearest) {
  const float3 offset = ray.origin - float3{place.x, radius, place.y};
  const float middle = -ks::dot(offset, ray.direction);
  const float3 closest = offset + ray.direction * middle;
  const float half_chord_squared = radius * radius - ks::dot(closest, closest);
  if (half_chord_squared < 0) return;
  const float half_chord = sqrtf(half_chord_squared);
  const float distance = middle - half_chord > 1e-3f ? middle - half_chord : middle + half_chord;
  if (distance < 1e-3f || distance > nearest.distance) return;
  nearest = {distance, ks::normalize(offset + ray.direction * distance), material, color};
}

__device__ Hit hit_scene(const Ray& ray, const Params& params) {
  Hit hit;
  hit_floor(ray, hit);
  hit_ball(ray, {-2.15f, -0.3f}, 1.0f, Material::lacquer, params.paint, hit);
  hit_ball(ray, {0.0f, 0.2f}, 1.0f, Material::glass, {0.97f, 0.99f, 1.0f}, hit);
  hit_ball(ray, {2.15f, -0.3f}, 1.0f, Material::metal, {1.0f, 0.72f, 0.3f}, hit);
  hit_ball(ray, {-1.2f, 1.7f}, 0.3f, Material::lacquer, {0.85f, 0.85f, 0.8f}, hit);
  hit_ball(ray, {1.3f, 1.6f}, 0.36f, Material::lacquer, {0.02f, 0.35f, 0.4f}, hit);
  return hit;
}

__device__ float3 sky(float3 direction) {
  return ks::mix(float3{0.95f, 0.62f, 0.42f}, float3{0.1f, 0.22f, 0.52f},
                 1 - __expf(-7 * fmaxf(direction.y, 0.0f)));
}

// The sun is a disc, whose edge is at this cosine from its middle.
constexpr float sun_edge = 0.98f;
constexpr float3 sun_color = {36, 27, 18};

__device__ float3 toward_sun(const Params& params) {
  const float height = params.sun_height * degrees;
  return {-0.96f * __cosf(height), __sinf(height), 0.28f * __cosf(height)};
}

// What a white matte surface gives back of the sun. A ray aimed at it is far less noisy than
// waiting for one to find it by chance.
__device__ float3 sunlight(float3 at, float3 normal, const Params& params, Random& random) {
  const float3 middle = toward_sun(params);
  const float3 across = {0.28f, 0, 0.96f};
  const float cosine = ks::mix(sun_edge, 1.0f, random.uniform());
  const float2 off = random.on_circle() * sqrtf(1 - cosine * cosine);
  const Ray ray = {at, middle * cosine + across * off.x + ks::cross(middle, across) * off.y};
  if (hit_scene(ray, params).distance < far_away) return {0, 0, 0};
  return sun_color * (2 * (1 - sun_edge) * fmaxf(ks::dot(normal, ray.direction), 0.0f));
}

struct Path {
  Ray ray;
  float3 carried = {1, 1, 1};  // the share of any further light that reaches the camera
  float3 light = {0, 0, 0};
  bool sun_is_counted = false;
};

// Tints the path by the surface that it has reached, and picks the direction in which it goes on.
__device__ float3 scatter(Path& path, const Hit& hit, const Params& params, Random& random) {
  const float3 incoming = path.ray.direction;
  const bool entering = ks::dot(incoming, hit.normal) < 0;
  const float3 normal = entering ? hit.normal : -hit.normal;
  const float cosine = -ks::dot(incoming, normal);
  const float3 mirrored = ks::reflect(incoming, normal);
  path.sun_is_counted = false;

  // A clear surface mirrors more at a grazing angle, by Schlick's approximation.
  const bool is_clear = hit.material == Material::lacquer || hit.material == Material::glass;
  if (is_clear && random.uniform() < 0.04f + 0.96f * powf(fmaxf(1 - cosine, 0.0f), 5.0f)) {
    return mirrored;
  }
  path.carried *= hit.color;
  if (hit.material == Material::metal) {
    return mirrored + random.on_sphere() * (0.999f * params.roughness);
  }
  if (hit.material == Material::glass) {
    const float ratio = entering ? 1 / 1.5f : 1.5f;  // Snell's law
    const float cosine_out_squared = 1 - ratio * ratio * (1 - cosine * cosine);
    if (cosine_out_squared < 0) return mirrored;
    return incoming * ratio + normal * (ratio * cosine - sqrtf(cosine_out_squared));
  }
  path.light += path.carried * sunlight(path.ray.origin, normal, params, random);
  path.sun_is_counted = true;
  return normal + random.on_sphere() * 0.999f;
}

__device__ float3 trace(Path path, const Params& params, Random& random) {
  Ray& ray = path.ray;
  for (int bounce = 0; bounce <= params.bounces; ++bounce) {
    const Hit hit = hit_scene(ray, params);
    // Haze hides the horizon: the further the ray goes, the more of it is sky.
    const float clear = __expf(-hit.distance * hit.distance / 900);
    path.light += path.carried * sky(ray.direction) * (1 - clear);
    if (hit.distance == far_away) {
      const bool meets_sun = ks::dot(ray.direction, toward_sun(params)) > sun_edge;
      if (meets_sun && !path.sun_is_counted) path.light += path.carried * sun_color;
      break;
    }
    path.carried *= clear;
    ray.origin += ray.direction * hit.distance;
    ray.direction = ks::normalize(scatter(path, hit, params, random));
  }
  return path.light;
}

// From a random point on the lens, through a random point in the pixel.
__device__ Ray camera_ray(const ks::Pixel& p, const Params& params, Random& random) {
  const float3 eye = {7.5f * __sinf(params.orbit * degrees), 2,
                      7.5f * __cosf(params.orbit * degrees)};
  const float3 subject = {0, 0.8f, 0};
  const float3 right = ks::normalize(ks::cross(subject - eye, float3{0, 1, 0}));
  const float3 up = ks::normalize(ks::cross(right, subject - eye));

  const float2 in_pixel = {p.x + random.uniform(), p.y + random.uniform()};
  const float2 film = (in_pixel - make_float2(p.width, p.height) / 2.0f) * (4.2f / p.height);
  const float radius = params.aperture * sqrtf(random.uniform());
  const float2 lens = random.on_circle() * radius;
  const float3 origin = eye + right * lens.x + up * lens.y;
  return {origin, ks::normalize(subject + right * film.x - up * film.y - origin)};
}

__device__ float4 shade(ks::Pixel p, const Params& params) {
  Random random{Random{static_cast<unsigned>(p.y * p.width + p.x)}.bits() + p.frame};
  random.state = random.bits();
  const int samples = max(params.samples, 1);
  float3 light = {0, 0, 0};
  for (int i = 0; i < samples; ++i) light += trace({camera_ray(p, params, random)}, params, random);

  // The picture is the square root of the mean so far, which suits a screen and is easy to undo.
  const float4 shown = p.previous(p.x, p.y);
  const float3 before = {shown.x * shown.x, shown.y * shown.y, shown.z * shown.z};
  const float3 mean = ks::mix(before, light / static_cast<float>(samples), 1.0f / (p.frame + 1));
  return {sqrtf(mean.x), sqrtf(mean.y), sqrtf(mean.z), 1};
}
