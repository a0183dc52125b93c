#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <string>
#include <vector>

#include "image/image_file.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"

namespace ks {

inline std::ostream& operator<<(std::ostream& out, const Image& image) {
  out << to_string(image.size) << 'x' << image.channels << " of type " << int(image.type) << ':';
  for (std::size_t i = 0; i < std::min<std::size_t>(image.bytes.size(), 48); ++i) {
    out << ' ' << int(image.bytes[i]);
  }
  return out;
}

}  // namespace ks

namespace ks::test {

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

inline Image image_of(Size size, int channels, SampleType type, std::string_view bytes) {
  Image image(size, channels, type);
  EXPECT_EQ(bytes.size(), image.bytes.size());
  std::memcpy(image.bytes.data(), bytes.data(), std::min(bytes.size(), image.bytes.size()));
  return image;
}

inline Image byte_image(Size size, int channels, const std::vector<std::uint8_t>& values) {
  return image_of(size, channels, SampleType::uint8, bytes_of(values));
}

inline Image word_image(Size size, int channels, const std::vector<std::uint16_t>& values) {
  return image_of(size, channels, SampleType::uint16, bytes_of(values));
}

inline Image float_image(Size size, int channels, const std::vector<float>& values) {
  return image_of(size, channels, SampleType::float32, bytes_of(values));
}

/// Random bits, so floats include NaNs, infinities and subnormals.
inline Image noise(Size size, int channels, SampleType type, unsigned seed = 1) {
  Image image(size, channels, type);
  std::minstd_rand random(seed);
  for (std::byte& byte : image.bytes) byte = static_cast<std::byte>(random() >> 8);
  return image;
}

/// Reads a file with these contents, under a name that says nothing of its format.
inline Image read_contents(std::string_view contents) {
  const TemporaryFolder folder;
  write_file(folder / "input", contents);
  return read_image(folder / "input");
}

inline std::string contents_of(const std::filesystem::path& path) {
  return read_file(path, max_image_bytes);
}

/// What write_image puts in a file with this extension.
inline std::string encoded(const Image& image, const std::string& extension) {
  const TemporaryFolder folder;
  write_image(folder / ("output" + extension), image);
  return contents_of(folder / ("output" + extension));
}

}  // namespace ks::test
