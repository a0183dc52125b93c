// The built-in kernels again, from their specification, in double precision. Nothing here is
// shared with the kernels themselves.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <functional>
#include <optional>

#include "image/image.hpp"

namespace ks::test {

using Color = std::array<double, 4>;

/// A pixel's colour; nothing where it is too sensitive to rounding to check.
using Reference = std::function<std::optional<Color>(int x, int y)>;

Reference gradient_reference(Size size, double scroll = 0);
Reference ripple_reference(Size size, double frequency = 100, double phase = 0);
Reference radial_reference(Size size);
Reference mandelbrot_reference(Size size);
Reference silk_reference(Size size, double time);
Reference image_reference(const Image& input);
Reference area_reference(const Image& input, Size size, bool linear = false);
Reference box_reference(const Image& input, Size size, bool linear = false);
Image cone_reference();

/// Random values in 0..1.
Image noise_image(Size size, int channels, SampleType type);

/// Every pixel of a reference, worked out once for several comparisons.
struct Expected {
  Expected(Size image_size, const Reference& reference);

  Size size;
  std::vector<std::optional<Color>> pixels;
};

/// Whether `image` is within one step of `expected` for 8 bits. Floats may be off by `tolerance`,
/// and halves by their own rounding as well. At least half of the pixels must be checked.
testing::AssertionResult matches(const Image& image, const Expected& expected, double tolerance);

}  // namespace ks::test
