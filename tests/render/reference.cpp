#include "render/reference.hpp"

#include <kernelscope/detail/samples.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>

namespace ks::test {
namespace {

/// An input pixel along one axis, and its weight.
using Taps = std::vector<std::pair<int, double>>;

Taps area_taps(int output, int inputs, int outputs) {
  const double low = 1.0 * output * inputs / outputs;
  const double high = (output + 1.0) * inputs / outputs;
  Taps taps;
  for (int i = static_cast<int>(low); i < high; ++i) {
    taps.emplace_back(i, (std::min(i + 1.0, high) - std::max(1.0 * i, low)) / (high - low));
  }
  return taps;
}

Taps box_taps(int output, int inputs, int outputs) {
  const float scale = static_cast<float>(inputs) / static_cast<float>(outputs);
  const int first = static_cast<int>(static_cast<float>(output) * scale);
  const int last = static_cast<int>(static_cast<float>(output + 1) * scale);
  Taps taps;
  for (int i = first; i <= last; ++i) {
    taps.emplace_back(std::min(i, inputs - 1), 1.0 / (last - first + 1));
  }
  return taps;
}

Reference filtered(const Image& input, Size size, bool linear, Taps (*taps)(int, int, int)) {
  const auto decode = [](double v) {
    return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  };
  const auto encode = [](double v) {
    return v <= 0.0031308 ? v * 12.92 : 1.055 * std::pow(v, 1 / 2.4) - 0.055;
  };
  return [=, &input](int x, int y) {
    Color mean{};
    const Taps columns = taps(x, input.size.width, size.width);
    for (const auto& [row, row_weight] : taps(y, input.size.height, size.height)) {
      for (const auto& [column, weight] : columns) {
        const auto value = input.rgba(column, row);
        for (int c = 0; c < 4; ++c) {
          mean[c] += row_weight * weight * (linear && c < 3 ? decode(value[c]) : value[c]);
        }
      }
    }
    for (int c = 0; linear && c < 3; ++c) mean[c] = encode(mean[c]);
    return mean;
  };
}

/// The smooth escape count; 0 for a point that stays.
double escape_count(std::complex<double> c) {
  double x = 0;
  double y = 0;
  for (int i = 0; i < 64; ++i) {
    std::tie(x, y) = std::pair{x * x - y * y + c.real(), 2 * x * y + c.imag()};
    if (x * x + y * y > 256) return std::max(i + 4 - std::log2(std::log2(x * x + y * y)), 1.0);
  }
  return 0;
}

}  // namespace

Reference gradient_reference(Size size, double scroll) {
  return [=](int x, int y) {
    const double t = std::fmod((x + 1.0 * y * size.width) / size.pixels() + scroll, 1.0);
    return Color{t, 1 - t, std::clamp(2 * t - 0.5 / 255, 0.0, 1.0), 1};
  };
}

Reference ripple_reference(Size size, double frequency, double phase) {
  return [=](int x, int y) {
    const double fx = 1.0 * x / size.width - 0.5;
    const double fy = 1.0 * y / size.height - 0.5;
    const double wave = std::sin(std::abs(fx * frequency) - std::abs(fy * frequency) + phase);
    return Color{0, (128 + 127 * wave) / 255, 0, 1};
  };
}

Reference radial_reference(Size size) {
  return [=](int x, int y) {
    const double grey =
        std::norm(std::complex(1.0 * x / size.width - 0.5, 1.0 * y / size.height - 0.5));
    return Color{grey, grey, grey, 1};
  };
}

// With center=-0.5,0.25, zoom=1 and iterations=64.
Reference mandelbrot_reference(Size size) {
  return [=](int x, int y) -> std::optional<Color> {
    const double step = 2.5 / size.height;
    const std::complex c(-0.5 + (x + 0.5 - size.width / 2.0) * step,
                         0.25 - (y + 0.5 - size.height / 2.0) * step);
    const double count = escape_count(c);
    // Unstable: a nudge of a few float roundings changes the count.
    for (const std::complex<double> nudge : {std::complex(2e-6, 2e-6), {-2e-6, 2e-6}, {0, -3e-6}}) {
      if (std::abs(escape_count(c + nudge) - count) > 2e-4 * count) return std::nullopt;
    }
    if (count == 0) return Color{0, 0, 0, 1};
    const double angle = 2 * std::numbers::pi * (0.62 * std::log2(count) + 0.6);
    return Color{0.5 - 0.5 * std::cos(angle - 0.6), 0.47 - 0.43 * std::cos(angle),
                 0.5 - 0.45 * std::cos(angle + 0.75), 1};
  };
}

// With threads=4.
Reference silk_reference(Size size, double time) {
  return [=](int column, int row) {
    const double x = (column + 0.5) / size.width - 0.5;
    const double y = (row + 0.5) / size.height - 0.5 + 0.22 * x;
    Color light{0.0006, 0.001, 0.004, 1};
    for (const double along : {0.0, 0.25, 0.5, 0.75}) {
      const double slow = 5.5 * x + 0.45 * time + 0.6 + 3.4 * along;
      const double fast = 9 * x - 0.7 * time - 6.8 * along;
      const double widths = 500 * (y - 0.25 * std::sin(slow) - 0.09 * std::sin(fast));
      const double shine = 7.5 * (1.25 + std::cos(slow)) / (1 + widths * widths);
      const double rest = 1 - along;
      light[0] += shine * (0.04 * rest * rest + 1.5 * along * along);
      light[1] += shine * (1.3 * rest * rest + 0.1 * along * along);
      light[2] += shine * (0.6 * rest * rest + 6 * rest * along + 0.35 * along * along);
    }
    for (int c = 0; c < 3; ++c) light[c] = std::sqrt(light[c] / (1 + light[c]));
    return light;
  };
}

Reference image_reference(const Image& input) {
  return [&input](int x, int y) {
    const auto [r, g, b, a] =
        input.rgba(std::min(x, input.size.width - 1), std::min(y, input.size.height - 1));
    return Color{r, g, b, a};
  };
}

Reference area_reference(const Image& input, Size size, bool linear) {
  return filtered(input, size, linear, area_taps);
}

Reference box_reference(const Image& input, Size size, bool linear) {
  return filtered(input, size, linear, box_taps);
}

Image cone_reference() {
  Image cone({1200, 1200}, 1, SampleType::float32);
  for (int y = 0; y < 1200; ++y) {
    for (int x = 0; x < 1200; ++x) {
      reinterpret_cast<float*>(cone.row(y))[x] = 1 - std::hypot(x / 1199.0 - 0.5, y / 1199.0 - 0.5);
    }
  }
  return cone;
}

Image noise_image(Size size, int channels, SampleType type) {
  Image image(size, channels, type);
  std::mt19937 random(1);
  void* samples = image.bytes.data();
  for (std::size_t i = 0; i < size.pixels() * channels; ++i) {
    const auto bits = static_cast<std::uint16_t>(random());
    switch (type) {
      case SampleType::uint8: static_cast<std::uint8_t*>(samples)[i] = bits; break;
      case SampleType::uint16: static_cast<std::uint16_t*>(samples)[i] = bits; break;
      case SampleType::float16:
        static_cast<std::uint16_t*>(samples)[i] = detail::to_half(bits / 65536.0F);
        break;
      case SampleType::float32: static_cast<float*>(samples)[i] = bits / 65536.0F; break;
    }
  }
  return image;
}

Expected::Expected(Size image_size, const Reference& reference) : size(image_size) {
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) pixels.push_back(reference(x, y));
  }
}

testing::AssertionResult matches(const Image& image, const Expected& expected, double tolerance) {
  if (image.size != expected.size) return testing::AssertionFailure() << to_string(image.size);
  if (image.type == SampleType::uint8) tolerance = 1 / 255.0;
  if (image.type == SampleType::float16) tolerance += 0x1p-12;  // half a step, just below 1
  std::size_t checked = 0;
  for (int y = 0; y < image.size.height; ++y) {
    for (int x = 0; x < image.size.width; ++x) {
      const auto& color = expected.pixels[std::size_t{1} * y * image.size.width + x];
      for (int c = 0; color && c < image.channels; ++c) {
        if (std::abs(image.sample(x, y, c) - (*color)[c]) <= tolerance) continue;
        return testing::AssertionFailure() << "at " << x << "," << y << " channel " << c << ": "
                                           << image.sample(x, y, c) << ", not " << (*color)[c];
      }
      checked += color ? 1 : 0;
    }
  }
  if (2 * checked < expected.pixels.size()) return testing::AssertionFailure() << "too few pixels";
  return testing::AssertionSuccess();
}

}  // namespace ks::test
