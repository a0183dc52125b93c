#include "app/cli/image_check.hpp"

#include <fmt/format.h>

#include "app/cli/command.hpp"
#include "app/cli/output.hpp"
#include "image/comparison.hpp"

namespace ks {

ImageCheck::ImageCheck(Options& options) {
  options.value("--tolerance", "T",
                "The largest error allowed in a channel, where 1 is full scale; by default 0",
                [&](const std::string& text) { tolerance_ = parse_number(text, 0, 1e38); });
}

int ImageCheck::run(const Image& actual, const Image& expected) const {
  const double tolerance = tolerance_.value_or(0);
  const ImageComparison result = compare_images(actual, expected, tolerance);
  if (result.differing_pixels == 0) {
    write_report("-", fmt::format("same: all {} pixels are equal\n", actual.size.pixels()));
    return exit_done;
  }
  const auto worst = [&](const Image& image) {
    return image.rgba(result.worst_x, result.worst_y).at(result.worst_channel);
  };
  const bool passes = result.pixels_past_tolerance == 0;
  write_report("-", fmt::format("{}: {} of {} pixels differ, {} of them by more than {}\n",
                                passes ? "within tolerance" : "different", result.differing_pixels,
                                actual.size.pixels(), result.pixels_past_tolerance, tolerance));
  write_report(
      "-",
      fmt::format("largest error {:.6g} at x={} y={} in {} ({} against {}); PSNR {:.2f} dB\n",
                  result.max_error, result.worst_x, result.worst_y, "RGBA"[result.worst_channel],
                  worst(actual), worst(expected), result.psnr_db));
  return passes ? exit_done : exit_failed;
}

}  // namespace ks
