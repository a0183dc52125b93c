#include <fmt/format.h>

#include "render/reference.hpp"
#include "support/on_machine.hpp"

namespace ks::test {
namespace {

class Pixels : public OnEachBackend {
 protected:
  /// Every path, in every format, matches the reference and gives the same bits as the others.
  void check(Settings settings, const std::function<Reference(Size)>& reference, double tolerance) {
    const Size largest = machine().cuda() != nullptr ? Size{1920, 1080} : Size{640, 360};
    Renderer renderer(machine());
    for (const Size size : {Size{1, 1}, Size{333, 77}, largest}) {
      const Expected expected(size, reference(size));
      settings.size = size;
      for (const FormatInfo& format : all_formats()) {
        settings.format = format.format;
        std::optional<Image> first;
        for (const std::string& path : paths()) {
          SCOPED_TRACE(fmt::format("{} {} {}", to_string(size), format.name, path));
          settings.path = path;
          renderer.configure(settings);
          renderer.render({.time = settings.time, .poison = float4{0.7F, 0.6F, 0.4F, 0.3F}});
          const Image image = renderer.read_frame();
          if (!first) {
            EXPECT_TRUE(matches(image, expected, tolerance));
            first = image;
          }
          EXPECT_TRUE(image == *first) << matches(image, expected, tolerance).message();
        }
      }
    }
  }
};
KS_ON_BOTH_BACKENDS(Pixels);

TEST_P(Pixels, Gradient) {
  check({.kernel = "gradient"}, [](Size size) { return gradient_reference(size); }, 1e-6);
}

TEST_P(Pixels, Ripple) {
  check({.kernel = "ripple"}, [](Size size) { return ripple_reference(size); }, 2e-5);
}

TEST_P(Pixels, Radial) {
  check({.kernel = "radial"}, radial_reference, 1e-6);
}

TEST_P(Pixels, Fill) {
  check({.kernel = "fill"}, [](Size) { return [](int, int) { return Color{1, 0, 0, 1}; }; }, 0);
}

TEST_P(Pixels, Mandelbrot) {
  check({.kernel = "mandelbrot",
         .controls = {{"center", "-0.5,0.25"}, {"zoom", "1"}, {"iterations", "64"}}},
        mandelbrot_reference, 2e-3);
}

TEST_P(Pixels, Silk) {
  check(
      {.kernel = "silk", .controls = {{"threads", "4"}}, .time = 1.5},
      [](Size size) { return silk_reference(size, 1.5); }, 5e-4);
}

TEST_P(Pixels, Image) {
  const Image cone = cone_reference();
  check({.kernel = "image"}, [&](Size) { return image_reference(cone); }, 1e-6);
}

TEST_P(Pixels, DownsampleArea) {
  const Image cone = cone_reference();
  check({.kernel = "downsample"}, [&](Size size) { return area_reference(cone, size); }, 1e-5);
}

TEST_P(Pixels, DownsampleBox) {
  const Image cone = cone_reference();
  check(
      {.kernel = "downsample", .controls = {{"filter", "box"}}},
      [&](Size size) { return box_reference(cone, size); }, 1e-5);
}

TEST_P(Pixels, ControlsAndTimeReachTheKernel) {
  constexpr Size size{64, 32};
  Settings settings{
      .controls = {{"speed", "-0.5"}}, .format = Format::rgba32f, .size = size, .time = 0.5};
  EXPECT_TRUE(matches(render(settings), {size, gradient_reference(size, 0.75)}, 1e-6));
  EXPECT_FALSE(matches(render(settings), {size, gradient_reference(size)}, 1e-6));
  settings.kernel = "ripple";
  settings.controls["frequency"] = "30";
  EXPECT_TRUE(matches(render(settings), {size, ripple_reference(size, 30, -0.25)}, 1e-5));
}

TEST_P(Pixels, EightBitsClampAndFloatsDoNot) {
  Settings settings{.kernel = "fill", .controls = {{"color", "-2,7,0.5,0.25"}}, .size = Size{3, 3}};
  for (const std::string& path : paths()) {
    settings.path = path;
    settings.format = Format::rgba8;
    EXPECT_EQ(render(settings).rgba(2, 2), (std::array{0.0F, 1.0F, 128 / 255.0F, 64 / 255.0F}));
    for (const Format format : {Format::rgba16f, Format::rgba32f}) {
      settings.format = format;
      EXPECT_EQ(render(settings).rgba(2, 2), (std::array{-2.0F, 7.0F, 0.5F, 0.25F})) << path;
    }
  }
}

TEST_P(Pixels, RowsMayBePaddedOrPacked) {
  constexpr Size size{333, 7};
  const Expected expected(size, gradient_reference(size));
  for (const FormatInfo& format : all_formats()) {
    for (const std::string& path : paths()) {
      for (const int pitch_pixels : {333, 335, 1600}) {
        const int pitch = pitch_pixels * static_cast<int>(format.pixel_bytes());
        EXPECT_TRUE(
            matches(render({.path = path, .format = format.format, .size = size, .pitch = pitch}),
                    expected, 1e-6))
            << format.name << " " << path << " " << pitch;
      }
    }
  }
}

TEST_P(Pixels, SidesReachTheLimitOfOpenGl) {
  const int limit = std::min(machine().context().gl().max_texture_side, max_frame_side);
  for (const Size size : {Size{limit, 2}, Size{2, limit}}) {
    const Expected expected(size, gradient_reference(size));
    for (const std::string& path : paths()) {
      EXPECT_TRUE(matches(render({.path = path, .size = size}), expected, 0)) << path;
    }
  }
}

TEST_P(Pixels, EveryLaunchShapeGivesTheSameFrame) {
  const Image usual = render({.kernel = "ripple", .size = Size{333, 77}});
  for (const LaunchShape& shape :
       {LaunchShape{Size{1, 1}, 1}, {Size{7, 5}, 3}, {Size{32, 32}, 64}}) {
    EXPECT_TRUE(render({.kernel = "ripple", .shape = shape, .size = Size{333, 77}}) == usual);
  }
}

}  // namespace
}  // namespace ks::test
