#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "image/image.hpp"

namespace ks::plain {

/// How a kernel keeps a pixel in memory. There are more of these than formats that GL can share.
struct Layout {
  std::string_view name;
  std::string_view order;  // its channels, such as "bgra"; x is padding
  SampleType type;
  bool doubles = false;  // float64, in place of `type`

  [[nodiscard]] std::size_t sample_size() const { return doubles ? 8 : sample_bytes(type); }
  [[nodiscard]] std::size_t pixel_bytes() const { return sample_size() * order.size(); }
  [[nodiscard]] bool has_samples_of(const Layout& other) const {
    return type == other.type && doubles == other.doubles;
  }
  /// The format that loses least of it.
  [[nodiscard]] Format nearest_format() const;
};

std::span<const Layout> all_layouts();

/// An unknown name is a usage error that lists the valid ones.
const Layout& find_layout(std::string_view name);
const Layout& layout_of(Format format);

/// The layout with the samples of `like` and these channels; null where there is none.
const Layout* with_channels(const Layout& like, std::string_view order);

/// The image in packed rows of that layout. At another size it is cut off, or its edges repeat.
std::vector<std::byte> pack_image(const Image& image, const Layout& layout, Size size);

}  // namespace ks::plain
