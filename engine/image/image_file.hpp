#pragma once

#include <filesystem>

#include "image/image.hpp"

namespace ks {

/// Reads an image, choosing the format by content. Values and their type are kept as stored.
Image read_image(const std::filesystem::path& path);

/// Writes atomically, in the format that the extension names.
void write_image(const std::filesystem::path& path, const Image& image);

/// Throws a usage error that lists the valid extensions, unless write_image knows this one.
void require_image_extension(const std::filesystem::path& path);

}  // namespace ks
