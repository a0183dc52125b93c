#pragma once

#include <memory>

#include "program/program.hpp"

namespace ks {

class CheckedCode;

/// A per-pixel kernel's compiled forms. Only that of the back end in use has to be there.
struct PixelCode {
  const void* cuda_kernel = nullptr;
  detail::ShadeRows cpu_rows = nullptr;
  std::shared_ptr<void> owner;           // keeps code that was loaded at run time in memory
  std::shared_ptr<CheckedCode> checked;  // null without memory checks
  const void* checked_kernel = nullptr;
};

/// A file with a `shade` function, built in or the user's.
class PixelProgram : public Program {
 public:
  PixelProgram(ProgramInfo info, PixelCode code)
      : Program(std::move(info)), code_(std::move(code)) {}

  void prepare(const FrameInputs& frame, StageClock& clock) const override;
  [[nodiscard]] std::vector<Pass> plan(const FrameInputs& frame) const override;
  void run_on_cpu(const FrameInputs& frame) const override;

 private:
  [[nodiscard]] detail::Launch launch_for(const FrameInputs& frame) const;
  void check(const FrameInputs& frame) const;

  PixelCode code_;
};

/// The launch's shape, where the user has chosen none.
Size default_block(bool to_surface);
int default_pixels_per_thread(Size size, const CudaDevice& device);

/// What a per-pixel file's text says about it. `included` is the text of the headers beside it,
/// which may be what reads the input or the previous frame.
ProgramInfo describe_pixel_kernel(std::string name, std::string source, ControlSchema schema,
                                  std::span<const std::string> included = {});

}  // namespace ks
