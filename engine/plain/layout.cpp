#include "plain/layout.hpp"

#include <kernelscope/detail/samples.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/names.hpp"
#include "core/parallel.hpp"

namespace ks::plain {
namespace {

using enum SampleType;

constexpr std::array<Layout, 22> layouts{{
    {"rgba8", "rgba", uint8},
    {"bgra8", "bgra", uint8},
    {"argb8", "argb", uint8},
    {"abgr8", "abgr", uint8},
    {"rgb8", "rgb", uint8},
    {"bgr8", "bgr", uint8},
    {"rg8", "rg", uint8},
    {"r8", "r", uint8},
    {"rgba16", "rgba", uint16},
    {"rgb16", "rgb", uint16},
    {"r16", "r", uint16},
    {"rgba16f", "rgba", float16},
    {"rgb16f", "rgb", float16},
    {"r16f", "r", float16},
    {"rgba32f", "rgba", float32},
    {"rgb32f", "rgb", float32},
    {"rg32f", "rg", float32},
    {"r32f", "r", float32},
    {"rgba64f", "rgba", float32, true},
    {"rgb64f", "rgb", float32, true},
    {"r64f", "r", float32, true},
    {"rgbx32f", "rgbx", float32},
}};

void store_sample(const Layout& layout, float value, std::byte* to) {
  const auto store = [&](auto typed) { std::memcpy(to, &typed, sizeof(typed)); };
  if (layout.doubles) return store(static_cast<double>(value));
  switch (layout.type) {
    case uint8: return store(static_cast<std::uint8_t>(detail::to_unorm8(value)));
    case uint16:
      return store(
          static_cast<std::uint16_t>(value > 0 ? std::lround(std::min(value, 1.0F) * 65535.0) : 0));
    case float16: return store(detail::to_half(value));
    case float32: return store(value);
  }
}

}  // namespace

Format Layout::nearest_format() const {
  if (order.size() == 1) return type == uint8 ? Format::r8 : Format::r32f;
  if (type == uint8) return Format::rgba8;
  return type == float16 ? Format::rgba16f : Format::rgba32f;
}

std::span<const Layout> all_layouts() {
  return layouts;
}

const Layout& find_layout(std::string_view name) {
  return find_named(layouts, name, "layout");
}

const Layout& layout_of(Format format) {
  return find_layout(format_info(format).name);
}

const Layout* with_channels(const Layout& like, std::string_view order) {
  const auto* found = std::ranges::find_if(layouts, [&](const Layout& layout) {
    return layout.order == order && layout.has_samples_of(like);
  });
  return found == layouts.end() ? nullptr : found;
}

std::vector<std::byte> pack_image(const Image& image, const Layout& layout, Size size) {
  std::vector<std::byte> bytes(size.pixels() * layout.pixel_bytes());
  std::vector<std::size_t> channels;
  for (const char name : layout.order) channels.push_back(std::string_view("rgbax").find(name));
  for_row_bands(size, [&](int first_row, int end_row) {
    std::byte* to = bytes.data() + layout.pixel_bytes() * size.width * first_row;
    for (int y = first_row; y < end_row; ++y) {
      for (int x = 0; x < size.width; ++x) {
        const auto color =
            image.rgba(std::min(x, image.size.width - 1), std::min(y, image.size.height - 1));
        for (const std::size_t channel : channels) {
          store_sample(layout, channel < color.size() ? color[channel] : 0, to);
          to += layout.sample_size();
        }
      }
    }
  });
  return bytes;
}

}  // namespace ks::plain
