// The examples that have passes, against what their mathematics says.
#include <gmock/gmock.h>

#include <numbers>

#include "kernel_files/grid.hpp"
#include "support/kernel_folder.hpp"
#include "support/on_machine.hpp"

namespace ks {
namespace {

using test::agrees;
using test::buffer_of;
using test::Cell;
using test::centre_of;
using test::Grid;

class Example : public test::OnEachBackend {
  test::KernelFolder cache_;
};

KS_ON_BOTH_BACKENDS(Example);

TEST_P(Example, TheCoralFollowsGrayAndScott) {
  constexpr Size size{91, 45};
  Renderer renderer(machine());
  renderer.configure({.kernel = "reaction-diffusion", .format = Format::rgba32f, .size = size});
  Grid state(size, [&](int x, int y) {
    for (int i = 0; i < 9; ++i) {
      const double radius = 36 * std::sqrt(i);
      const double distance = std::hypot(x - 45.5 - radius * std::cos(2.39996 * i),
                                         y - 22.5 - radius * std::sin(2.39996 * i));
      if (distance < 5) return Cell{0.4, 0.3, 0, 0};
    }
    return Cell{1, 0, 0, 0};
  });
  renderer.render();
  for (int frame = 1; frame < 60; ++frame) {
    renderer.render();
    state = Grid(size, [&](int x, int y) {
      Cell spread = -state.at(x, y);
      for (const int i : {1, 3, 5, 7}) spread += 0.2 * state.at(x + i % 3 - 1, y + i / 3 - 1);
      for (const int i : {0, 2, 6, 8}) spread += 0.05 * state.at(x + i % 3 - 1, y + i / 3 - 1);
      const double u = state.at(x, y)[0];
      const double v = state.at(x, y)[1];
      const double kill = 0.0622 + 0.0026 * (2 * centre_of(x, size.width) - 1);
      return Cell{u + spread[0] - u * v * v + 0.042 * (1 - u),
                  v + spread[1] / 2 + u * v * v - (0.042 + kill) * v, 0, 0};
    });
  }
  EXPECT_TRUE(agrees(buffer_of(renderer, "state"), state, 2, 1e-5));
  // These are the colours that release 0.1.0 kept its state in.
  const Grid picture(size, [&](int x, int y) {
    const double eaten = 1 - state.at(x, y)[0];
    const double coral = state.at(x, y)[1];
    return Cell{3.2 * coral, 1.1 * eaten, 0.12 + 1.3 * eaten - 2.1 * coral, 1};
  });
  EXPECT_TRUE(agrees(Grid(renderer.read_frame()), picture, 4, 5e-5));
}

Grid shrunk(const Grid& from, Size size) {
  return {size, [&](int x, int y) -> Cell {
            Cell sum(4);
            for (const double down : {0.25, 0.75}) {
              for (const double across : {0.25, 0.75}) {
                sum += from.sample((x + across) / size.width, (y + down) / size.height);
              }
            }
            return sum / 4.0;
          }};
}

Grid blurred(const Grid& from, int dx, int dy) {
  return {from.size(), [&](int x, int y) -> Cell {
            Cell sum(4);
            double total = 0;
            for (int i = -9; i <= 9; ++i) {
              const double weight = std::exp(-0.5 * (i / 3.0) * (i / 3.0));
              sum += weight * from.at(x + i * dx, y + i * dy);
              total += weight;
            }
            return sum / total;
          }};
}

/// The bloom's wall and its four tubes, at time 0.
Cell neon(Size size, int column, int row) {
  const double x = (column + 0.5 - size.width / 2.0) / size.height;
  const double y = centre_of(row, size.height) - 0.5;
  const auto tube = [&](double distance) {
    const double t = std::clamp((1 - (std::abs(distance) - 0.003) * size.height) / 2, 0.0, 1.0);
    return t * t * (3 - 2 * t);
  };
  // A polygon's outline is where the nearest of its sides' lines is.
  const auto polygon = [&](double middle, int sides, double radius, double turn) {
    double out = 0;
    for (int side = 0; side < sides; ++side) {
      const double angle = turn + (2 * side + 1) * std::numbers::pi / sides;
      out = std::max(out, (x - middle) * std::cos(angle) + (y + 0.06) * std::sin(angle));
    }
    return tube(out - radius);
  };
  const double course = std::floor(16 * y);
  const double along = 7 * x + course / 2;
  const bool is_brick = along - std::floor(along) > 0.04 && 16 * y - course > 0.1;
  return Cell{0.004, 0.004, 0.008, 0} * (is_brick ? 1 : 0.3) +
         Cell{9, 0.5, 2.5, 0} * polygon(-0.5, 3, 0.11, 0.52) +
         Cell{0.4, 5, 10, 0} * tube(std::hypot(x, y + 0.06) - 0.2) +
         Cell{10, 3.6, 0.3, 0} * polygon(0.5, 4, 0.14, 0.4) +
         Cell{2.5, 0.9, 10, 0} * tube(y - 0.37 - 0.025 * std::sin(14 * x));
}

TEST_P(Example, TheBloomsSceneIsFourTubesOnAWall) {
  // At this size no pixel lies on the edge of a brick, where rounding would decide.
  constexpr Size size{174, 96};
  Renderer renderer(machine());
  renderer.configure({.kernel = "bloom", .size = size});
  renderer.render();
  EXPECT_TRUE(
      agrees(buffer_of(renderer, "scene"), Grid(size, std::bind_front(neon, size)), 3, 1e-3));
}

TEST_P(Example, TheBloomIsTwoGaussiansOfWhatIsBright) {
  Renderer renderer(machine());
  renderer.configure({.kernel = "bloom", .format = Format::rgba32f, .size = Size{333, 187}});
  renderer.render();
  const Grid scene = buffer_of(renderer, "scene");
  const Grid small = shrunk(scene, {84, 47});
  const Grid bright(small.size(), [&](int x, int y) -> Cell {
    const Cell& light = small.at(x, y);
    return light * std::max(1 - 1 / std::max({light[0], light[1], light[2]}), 0.0);
  });
  const Grid glow = blurred(blurred(bright, 1, 0), 0, 1);
  EXPECT_TRUE(agrees(buffer_of(renderer, "glow"), glow, 3, 1e-4));
  const Grid wide = blurred(blurred(shrunk(glow, {21, 12}), 1, 0), 1, 0);
  const Grid haze = blurred(blurred(wide, 0, 1), 0, 1);
  EXPECT_TRUE(agrees(buffer_of(renderer, "haze"), haze, 3, 1e-4));
  const Grid picture(scene.size(), [&](int x, int y) {
    const double u = centre_of(x, 333);
    const double v = centre_of(y, 187);
    const Cell& own = scene.at(x, y);
    return test::tone_mapped(own + 0.7 * glow.sample(u, v) +
                             haze.sample(u, v) * (0.3 + 80 * std::min(own[2], 0.008)));
  });
  EXPECT_TRUE(agrees(Grid(renderer.read_frame()), picture, 3, 5e-4));
}

/// The fluid's velocity, once it is carried along, swirled and pushed by the jets.
Grid pushed(const Grid& velocity, const Grid& curl, int frame) {
  const Size size = velocity.size();
  return {size, [&](int x, int y) {
            const Cell& here = velocity.at(x, y);
            Cell flow = 0.995 * velocity.sample((x + 0.5 - here[0]) / size.width,
                                                (y + 0.5 - here[1]) / size.height);
            const double right = std::abs(curl.at(x + 1, y)[0]) - std::abs(curl.at(x - 1, y)[0]);
            const double down = std::abs(curl.at(x, y + 1)[0]) - std::abs(curl.at(x, y - 1)[0]);
            flow += Cell{down, -right, 0, 0} *
                    (0.12 * curl.at(x, y)[0] / (std::hypot(right, down) + 1e-3));
            for (int jet = 0; jet < 3; ++jet) {
              const double angle = 2.0944 * jet + 0.002 * frame;
              const double aim = angle + 0.6 * std::sin(0.021 * frame + 2 * jet);
              const double radii =
                  std::hypot((x + 0.5 - size.width / 2.0) / size.height - 0.55 * std::cos(angle),
                             centre_of(y, size.height) - 0.5 - 0.36 * std::sin(angle)) /
                  0.025;
              const Cell jet_flow =
                  Cell{std::cos(aim), std::sin(aim), 0, 0} * (-0.012 * size.height);
              if (radii < 3) flow += (jet_flow - flow) * (std::exp(-radii * radii) / 2);
            }
            return flow;
          }};
}

TEST_P(Example, TheFluidTakesAStepOfStableFluids) {
  constexpr Size cells{67, 39};
  constexpr int frame = 30;
  Renderer renderer(machine());
  renderer.configure({.kernel = "fluid", .format = Format::rgba32f, .size = Size{265, 155}});
  for (int i = 0; i < frame; ++i) renderer.render();
  const Grid velocity = buffer_of(renderer, "velocity");
  const Grid ink = buffer_of(renderer, "ink");
  Grid pressure = buffer_of(renderer, "pressure");
  renderer.render();

  const Grid curl(cells, [&](int x, int y) {
    return Cell((velocity.at(x + 1, y)[1] - velocity.at(x - 1, y)[1] - velocity.at(x, y + 1)[0] +
                 velocity.at(x, y - 1)[0]) /
                    2,
                4);
  });
  EXPECT_TRUE(agrees(buffer_of(renderer, "curl"), curl, 1, 1e-6));
  const Grid flow = pushed(velocity, curl, frame);
  const auto mirrored = [&](int x, int y, int axis) {
    const bool is_inside = x >= 0 && y >= 0 && x < cells.width && y < cells.height;
    return is_inside ? flow.at(x, y)[axis] : -flow.at(x, y)[axis];
  };
  const Grid divergence(cells, [&](int x, int y) {
    return Cell((mirrored(x + 1, y, 0) - mirrored(x - 1, y, 0) + mirrored(x, y + 1, 1) -
                 mirrored(x, y - 1, 1)) /
                    2,
                4);
  });
  EXPECT_TRUE(agrees(buffer_of(renderer, "divergence"), divergence, 1, 2e-5));
  for (int i = 0; i < 24; ++i) {
    pressure = Grid(cells, [&](int x, int y) -> Cell {
      return 0.2495 * (pressure.at(x - 1, y) + pressure.at(x + 1, y) + pressure.at(x, y - 1) +
                       pressure.at(x, y + 1) - divergence.at(x, y));
    });
  }
  EXPECT_TRUE(agrees(buffer_of(renderer, "pressure"), pressure, 1, 2e-5));
  const Grid projected(cells, [&](int x, int y) -> Cell {
    return flow.at(x, y) - Cell{pressure.at(x + 1, y)[0] - pressure.at(x - 1, y)[0],
                                pressure.at(x, y + 1)[0] - pressure.at(x, y - 1)[0], 0, 0} /
                               2.0;
  });
  EXPECT_TRUE(agrees(buffer_of(renderer, "velocity"), projected, 2, 2e-5));

  const std::array<Cell, 3> colors{{{4, 0.25, 0.7, 0}, {0.1, 1.5, 4, 0}, {4, 1.7, 0.1, 0}}};
  const Grid carried(ink.size(), [&](int x, int y) {
    const double u = centre_of(x, 265);
    const double v = centre_of(y, 155);
    const Cell back = projected.sample(u, v);
    Cell color = 0.996 * ink.sample(u - back[0] / cells.width, v - back[1] / cells.height);
    for (int jet = 0; jet < 3; ++jet) {
      const double angle = 2.0944 * jet + 0.002 * frame;
      const double radii = std::hypot((u - 0.5) * 265 / 155 - 0.55 * std::cos(angle),
                                      v - 0.5 - 0.36 * std::sin(angle)) /
                           0.018;
      if (radii < 3) color += (colors.at(jet) - color) * (0.4 * std::exp(-radii * radii));
    }
    return color;
  });
  const Grid new_ink = buffer_of(renderer, "ink");
  EXPECT_TRUE(agrees(new_ink, carried, 3, 5e-4));
  const Grid picture(ink.size(), [&](int x, int y) -> Cell {
    const auto depth = [&](int offset) {
      const Cell& color = new_ink.at(x + offset, y + offset);
      return std::sqrt(std::hypot(color[0], color[1], color[2]));
    };
    const double relief = std::clamp(0.003 * 155 * (depth(1) - depth(-1)), -0.35, 0.5);
    return 1.0 - Cell{0.985, 0.98, 0.955, 0} * std::exp(new_ink.at(x, y) * (-1.2 * (1 + relief)));
  });
  EXPECT_TRUE(agrees(Grid(renderer.read_frame()), picture, 3, 1e-4));
}

TEST_P(Example, ADragStirsTheFluid) {
  Settings settings{.kernel = "fluid", .controls = {{"jets", "0"}}, .size = Size{160, 120}};
  Renderer renderer(machine());
  for (const float x : {64.0F, 72.0F, 80.0F}) {
    settings.mouse = {x, 60};
    renderer.configure(settings);
    renderer.render({.mouse_down = true});
  }
  const Grid velocity = buffer_of(renderer, "velocity");
  EXPECT_GT(velocity.at(20, 15)[0], 0.5);
  EXPECT_LT(std::abs(velocity.at(2, 2)[0]), 0.05);
}

TEST_P(Example, TheCamerasShowTheirScenesFromAbove) {
  // From straight above, the middle is the red block of one, and the ember of the other.
  for (const char* kernel : {"sdf", "volume"}) {
    const Image picture = render({.kernel = kernel,
                                  .controls = {{"camera.pitch", "90"}},
                                  .format = Format::rgba32f,
                                  .size = Size{65, 37}});
    const std::array<float, 4> middle = picture.rgba(32, 18);
    EXPECT_GT(middle[0], 0.7F) << kernel;
    EXPECT_GT(middle[0], picture.rgba(0, 0)[0] + 0.05F) << kernel;
    for (int i = 0; i < 65 * 37; ++i) ASSERT_TRUE(std::isfinite(picture.sample(i % 65, i / 65, 1)));
  }
}

}  // namespace
}  // namespace ks
