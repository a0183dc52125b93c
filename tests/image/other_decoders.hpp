// ImageMagick and ffmpeg, as makers of files and as second opinions on their values.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "image/image.hpp"

namespace ks::test {

std::optional<std::filesystem::path> find_image_magick();

/// What ImageMagick prints for these arguments. Throws if it fails.
std::string image_magick(std::vector<std::string> arguments);

/// 16-bit RGBA, turned upright and with inks as RGB, but with no other conversion.
Image image_magick_reads(const std::filesystem::path& path);

/// Floats, by ffmpeg's own OpenEXR decoder. `channels` must be the file's: 1, 3 or 4.
Image ffmpeg_reads_exr(const std::filesystem::path& path, Size size, int channels);

}  // namespace ks::test
