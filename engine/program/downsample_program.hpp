#pragma once

#include <functional>

#include "kernels/downsample/footprint.hpp"
#include "kernels/downsample/params.hpp"
#include "program/pixel_program.hpp"

namespace ks {

/// Scales the input to the frame. A large ratio takes several passes, each of bounded work.
class DownsampleProgram final : public PixelProgram {
 public:
  /// `params_source` is the text of kernels/downsample/params.hpp.
  explicit DownsampleProgram(std::string_view params_source);

  [[nodiscard]] std::vector<Pass> plan(const FrameInputs& frame) const override;
};

/// What the passes read and write.
struct DownsampleMemory {
  Target target;
  detail::Input input;          // the box filter takes only its size and channels
  cudaTextureObject_t texture;  // of the input, for the box filter
  std::function<void*(const std::string& name, std::size_t bytes)> buffer;
};

/// Each has one argument: a downsample::BoxPass for the box kernel, and else an AreaPass.
std::vector<Pass> plan_downsample(const downsample::Params& params, const DownsampleMemory& memory);

/// The most output columns that one block of the area filter can make.
int area_tile_columns(const downsample::AreaAxis& columns, int channels, SampleType type);

}  // namespace ks
