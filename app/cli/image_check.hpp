#pragma once

#include "app/cli/options.hpp"
#include "image/image.hpp"

namespace ks {

/// --tolerance, and the verdict on two images.
class ImageCheck : Pinned {
 public:
  explicit ImageCheck(Options& options);

  /// Prints how they differ, and returns the exit code.
  [[nodiscard]] int run(const Image& actual, const Image& expected) const;

  [[nodiscard]] bool tolerance_given() const { return tolerance_.has_value(); }

 private:
  std::optional<double> tolerance_;
};

}  // namespace ks
