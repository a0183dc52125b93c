#pragma once

#include "kernels/downsample/footprint.hpp"
#include "program/pixel_program.hpp"

namespace ks {

/// Scales the input to the frame. A large ratio takes several passes, each of bounded work.
class DownsampleProgram final : public PixelProgram {
 public:
  /// `params_source` is the text of kernels/downsample/params.hpp.
  explicit DownsampleProgram(std::string_view params_source);

  [[nodiscard]] std::vector<Pass> plan(const FrameInputs& frame) const override;
};

/// The most output columns that one block of the area filter can make.
int area_tile_columns(const downsample::AreaAxis& columns, int channels, SampleType type);

}  // namespace ks
