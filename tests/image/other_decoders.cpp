#include "other_decoders.hpp"

#include "core/error.hpp"
#include "os/process.hpp"
#include "test_images.hpp"

namespace ks::test {
namespace fs = std::filesystem;
namespace {

std::string output_of(const std::vector<std::string>& arguments) {
  ProcessResult result = run_process(arguments);
  if (!result.succeeded()) fail("{} failed: {}", shell_line(arguments), result.err);
  return std::move(result.out);
}

}  // namespace

std::optional<fs::path> find_image_magick() {
  if (auto version_7 = find_program("magick")) return version_7;
  // Other programs are called convert too; ImageMagick's is beside its identify.
  const std::optional<fs::path> identify = find_program("identify");
  if (!identify) return std::nullopt;
  return identify->parent_path() / "convert";
}

std::string image_magick(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), find_image_magick().value());
  return output_of(arguments);
}

Image image_magick_reads(const fs::path& path) {
  const TemporaryFolder folder;
  const fs::path samples = folder / "samples";
  std::vector<std::string> arguments{path, "-auto-orient"};
  // Only from a JPEG is the conversion wanted: it changes nothing there but inks.
  if (contents_of(path).starts_with("\xff\xd8")) {
    arguments.insert(arguments.end(), {"-colorspace", "sRGB"});
  }
  arguments.insert(arguments.end(), {"-set", "colorspace", "sRGB", "-depth", "16", "-endian", "LSB",
                                     "-print", "%wx%h", "rgba:" + samples.string()});
  const Size size = parse_size(image_magick(arguments));
  return image_of(size, 4, SampleType::uint16, contents_of(samples));
}

Image ffmpeg_reads_exr(const fs::path& path, Size size, int channels) {
  const char* layout = channels == 1 ? "grayf32le" : channels == 3 ? "gbrpf32le" : "gbrapf32le";
  const std::string planes =
      output_of({"ffmpeg", "-i", path, "-pix_fmt", layout, "-f", "rawvideo", "-"});
  Image image(size, channels, SampleType::float32);
  if (planes.size() != image.bytes.size()) fail("ffmpeg gave another size for {}", path.string());
  for (int channel = 0; channel < channels; ++channel) {
    const std::size_t plane = channels == 1 ? 0 : std::array{2, 0, 1, 3}[channel];
    for (std::size_t i = 0; i < size.pixels(); ++i) {
      std::memcpy(&image.bytes[4 * (i * channels + channel)],
                  &planes[4 * (plane * size.pixels() + i)], 4);
    }
  }
  return image;
}

}  // namespace ks::test
