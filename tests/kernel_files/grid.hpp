// The references for passes: plain arrays of doubles, which share no code with the kernels' header.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <valarray>

#include "render/renderer.hpp"

namespace ks::test {

/// Always four numbers.
using Cell = std::valarray<double>;

class Grid {
 public:
  Grid(Size size, const std::function<Cell(int x, int y)>& cell) : size_(size) {
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x) cells_.push_back(cell(x, y));
    }
  }

  /// With its channels as a kernel sees an input's.
  explicit Grid(const Image& image)
      : Grid(image.size, [&](int x, int y) {
          const std::array<float, 4> color = image.rgba(x, y);
          return Cell{color[0], color[1], color[2], color[3]};
        }) {}

  [[nodiscard]] Size size() const { return size_; }

  [[nodiscard]] const Cell& at(int x, int y) const {
    return cells_.at(std::clamp(y, 0, size_.height - 1) * size_.width +
                     std::clamp(x, 0, size_.width - 1));
  }

  /// The sum of the four nearest cells, each weighed by a tent around its centre.
  [[nodiscard]] Cell sample(double u, double v) const {
    const double x = u * size_.width - 0.5;
    const double y = v * size_.height - 0.5;
    Cell sum(4);
    for (const double row : {std::floor(y), std::floor(y) + 1}) {
      for (const double column : {std::floor(x), std::floor(x) + 1}) {
        sum += at(static_cast<int>(column), static_cast<int>(row)) * (1 - std::abs(x - column)) *
               (1 - std::abs(y - row));
      }
    }
    return sum;
  }

 private:
  Size size_;
  std::vector<Cell> cells_;
};

inline double centre_of(int pixel, int count) {
  return (pixel + 0.5) / count;
}

inline Image image_of(const Renderer& renderer, const std::string& buffer) {
  const std::vector<ShownBuffer>& all = renderer.runner().buffers();
  return renderer.runner().read_buffer(
      all.at(std::ranges::find(all, buffer, &ShownBuffer::name) - all.begin()));
}

inline Grid buffer_of(const Renderer& renderer, const std::string& name) {
  return Grid(image_of(renderer, name));
}

/// How the examples bring linear light to a screen.
inline Cell tone_mapped(const Cell& light) {
  return std::pow(1.0 - std::exp(-light), 1 / 2.2);
}

/// In the first `channels`. A reference of nothing but zeros would prove nothing, so it fails.
inline testing::AssertionResult agrees(const Grid& got, const Grid& wanted, int channels,
                                       double tolerance) {
  if (got.size() != wanted.size()) {
    return testing::AssertionFailure()
           << to_string(got.size()) << " is not " << to_string(wanted.size());
  }
  double largest = 0;
  for (int y = 0; y < got.size().height; ++y) {
    for (int x = 0; x < got.size().width; ++x) {
      for (int channel = 0; channel < channels; ++channel) {
        const double value = wanted.at(x, y)[channel];
        largest = std::max(largest, std::abs(value));
        if (std::abs(got.at(x, y)[channel] - value) <= tolerance) continue;
        return testing::AssertionFailure() << "channel " << channel << " at " << x << ", " << y
                                           << " is " << got.at(x, y)[channel] << ", not " << value;
      }
    }
  }
  if (largest > 100 * tolerance) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the reference reaches only " << largest;
}

}  // namespace ks::test
