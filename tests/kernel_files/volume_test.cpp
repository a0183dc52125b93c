// The volume example's passes, against doubles. Each starts from what the pass before it stored.
#include <numbers>

#include "kernel_files/grid.hpp"
#include "support/kernel_folder.hpp"
#include "support/on_machine.hpp"

namespace ks {
namespace {

using test::Cell;
using test::Grid;
using Place = std::valarray<double>;  // three numbers
using Voxel = std::array<int, 3>;

constexpr int cube_side = 96;

double length_of(const Place& place) {
  return std::hypot(place[0], place[1], place[2]);
}

/// The sum over the eight whole places around `place`, each weighed by its nearness.
double between_corners(const Place& place, const std::function<double(double)>& ease,
                       const std::function<double(Voxel)>& value) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Voxel whole{};
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      whole.at(axis) = static_cast<int>(std::floor(place[axis])) + (corner >> axis & 1);
      weight *= ease(1 - std::abs(place[axis] - whole.at(axis)));
    }
    sum += weight * value(whole);
  }
  return sum;
}

double noise_at(const Place& place) {
  return between_corners(
      place, [](double t) { return t * t * (3 - 2 * t); },
      [](Voxel whole) {
        std::uint32_t bits =
            whole[0] * 0x9e3779b1U + whole[1] * 0x85ebca77U + whole[2] * 0xc2b2ae3dU;
        bits = (bits ^ bits >> 15) * 0x2c1b3c6dU;
        return std::ldexp((bits ^ bits >> 13) * 0x297a2d39U >> 8, -24);
      });
}

double voxel_in(const Image& cube, Voxel at, int channel = 0) {
  return cube.sample(at[2] % 12 * cube_side + at[0], at[2] / 12 * cube_side + at[1], channel);
}

double sample_of(const Image& cube, const Place& place, int channel = 0) {
  return between_corners((place + 1.0) * (cube_side / 2.0) - 0.5, [](double t) { return t; },
                         [&](Voxel at) {
                           for (int& index : at) index = std::clamp(index, 0, cube_side - 1);
                           return voxel_in(cube, at, channel);
                         });
}

double from_ring(const Place& place) {
  return std::hypot(std::hypot(place[0], place[2]) - 0.6, place[1]);
}

/// A slanted cut through the cube, which meets every slice.
Grid cut_through(const std::function<Cell(Voxel, const Place&)>& cell) {
  return {{cube_side, cube_side}, [&](int x, int z) {
            const Voxel at{x, 30 + (x + 2 * z) % 37, z};
            return cell(at, Place{at[0] + 0.5, at[1] + 0.5, at[2] + 0.5} * (2.0 / cube_side) - 1.0);
          }};
}

Grid cut_through(const Image& cube) {
  return cut_through([&](Voxel at, const Place&) {
    Cell cell(4);
    for (int c = 0; c < cube.channels; ++c) cell[c] = voxel_in(cube, at, c);
    return cell;
  });
}

Cell density_at(Voxel /*at*/, const Place& place) {
  double bumps = 0;
  for (const double octave : {1, 2, 4, 8}) {
    bumps += std::abs(2 * noise_at(octave * (3.5 * place + 7.0)) - 1) / octave;
  }
  return Cell(std::clamp(14 * (std::min(0.07 + 0.21 * bumps, 0.39) - from_ring(place)), 0.0, 1.0),
              4);
}

Cell shadows_at(const Image& density, Voxel at, const Place& place) {
  if (from_ring(place) > 0.43) return Cell(4);
  const auto smoke_along = [&](const Place& path) {
    double sum = 0;
    for (int i = 1; i <= 16; ++i) sum += sample_of(density, place + path * (i / 16.0));
    return length_of(path) * sum / 16;
  };
  return {voxel_in(density, at), smoke_along({-0.25, 0.45, 0.1}), smoke_along(-0.7 * place), 1};
}

constexpr Size view{33, 19};
constexpr double thickness = 3;  // so thin that no ray is cut short
constexpr int view_steps = 48;

/// The camera is 2.5 from the middle, and looks down at 45 degrees along -z.
Cell seen_through(const Image& lit, int x, int y) {
  constexpr double slant = std::numbers::sqrt2 / 2;
  const double pixel = 2 * std::tan(std::numbers::pi / 8) / view.height;
  const Place eye{0, 2.5 * slant, 2.5 * slant};
  const double up = (view.height / 2.0 - y - 0.5) * pixel;
  Place way{(x + 0.5 - view.width / 2.0) * pixel, slant * (up - 1), -slant * (up + 1)};
  way /= length_of(way);
  const Place reach{1, 0.4, 1};
  const Place to_middle = -eye / way;
  double enter = 0;
  double leave = 10;
  for (const int axis : {0, 1, 2}) {
    if (way[axis] == 0) continue;
    enter = std::max(enter, to_middle[axis] - reach[axis] / std::abs(way[axis]));
    leave = std::min(leave, to_middle[axis] + reach[axis] / std::abs(way[axis]));
  }

  constexpr double step = 2.0 / view_steps;
  const Cell fire{1, 0.3, 0.06, 0};
  const double to_ember = -(eye * way).sum();
  const double first = enter + step * noise_at({1.0 * x, 1.0 * y, 0});
  Cell light(4);
  double depth = 0;
  double ember_depth = 0;
  for (int i = 0; first + i * step <= leave; ++i) {
    const Place place = eye + way * (first + i * step);
    const double before = std::exchange(depth, depth + thickness * step * sample_of(lit, place));
    const Cell moon =
        Cell{0.42, 0.6, 1, 0} * (0.03 + std::exp(-0.6 * thickness * sample_of(lit, place, 1)));
    const Cell glow =
        fire * (std::exp(-0.35 * thickness * sample_of(lit, place, 2)) / (place * place).sum());
    light += (0.6 * moon + 0.45 * glow) * (std::exp(-before) - std::exp(-depth));
    if (first + i * step < to_ember) ember_depth = depth;
  }
  light += fire *
           (3e-4 * std::exp(-ember_depth) / (std::pow(length_of(eye + way * to_ember), 3) + 1e-5));
  light += Cell{0.002, 0.003, 0.008, 0} * std::exp(-depth);
  return test::tone_mapped(light);
}

class VolumeExample : public test::OnEachBackend {
  test::KernelFolder cache_;
};

KS_ON_BOTH_BACKENDS(VolumeExample);

TEST_P(VolumeExample, TheSmokeItsShadowsAndItsPictureAreAsInDoubles) {
  Renderer renderer(machine());
  renderer.configure({.kernel = "volume",
                      .controls = {{"camera.yaw", "0"},
                                   {"camera.pitch", "45"},
                                   {"camera.target", "0,0,0"},
                                   {"thickness", fmt::to_string(thickness)},
                                   {"steps", fmt::to_string(view_steps)}},
                      .format = Format::rgba32f,
                      .size = view});
  renderer.render();
  const Image density = test::image_of(renderer, "density");
  const Image lit = test::image_of(renderer, "lit");
  EXPECT_TRUE(agrees(cut_through(density), cut_through(density_at), 1, 2e-4));
  EXPECT_TRUE(agrees(cut_through(lit), cut_through(std::bind_front(shadows_at, std::cref(density))),
                     4, 2e-4));
  EXPECT_TRUE(agrees(Grid(renderer.read_frame()),
                     Grid(view, std::bind_front(seen_through, std::cref(lit))), 3, 1e-3));
}

}  // namespace
}  // namespace ks
