#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>

#include "image/image.hpp"

namespace ks {

/// A file past either limit is refused from its header.
inline constexpr int max_image_side = 16384;
inline constexpr std::size_t max_image_bytes = std::size_t{2} << 30;

/// What files of the readable formats are usually called.
inline constexpr std::array image_extensions{".png", ".jpg", ".jpeg", ".exr", ".hdr", ".pfm",
                                             ".pbm", ".pgm", ".ppm",  ".pnm", ".npy"};

/// Reads an image, choosing the format by content. Values and their type are kept as stored.
Image read_image(const std::filesystem::path& path);

/// Whether the content is that of an image, even in a format that read_image only names in its
/// error. False for a missing file, and for a pipe, which a look would drain.
bool is_image_file(const std::filesystem::path& path) noexcept;

/// By its content, or else by its name, so that a damaged one gets read_image's error.
bool is_meant_as_image(const std::filesystem::path& path);

/// Whether the content is in a format that holds linear light (OpenEXR, Radiance HDR), and so
/// wants the sRGB curve for display.
bool holds_linear_light(const std::filesystem::path& path) noexcept;

/// Writes atomically, in the format that the extension names.
void write_image(const std::filesystem::path& path, const Image& image);

/// Throws a usage error that lists the valid extensions, unless write_image knows this one.
void require_image_extension(const std::filesystem::path& path);

/// ".png" for "OUT.PNG".
std::string lower_case_extension(const std::filesystem::path& path);

}  // namespace ks
