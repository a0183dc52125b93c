// The input, scaled to the frame by averaging.
#pragma once

namespace ks::downsample {

enum class Filter { area, box };

struct Params {
  Filter filter = Filter::area;  // area weighs pixels by exact coverage; box counts all it touches
  bool linear = false;           // Average an sRGB input in linear light
};

}  // namespace ks::downsample
