#pragma once

#include <kernelscope/detail/launch.cuh>

#include <filesystem>
#include <memory>
#include <optional>

#include "program/input_image.hpp"
#include "program/pass.hpp"
#include "program/scratch.hpp"
#include "source/controls.hpp"

namespace ks {

struct Compiled;
namespace plain {
struct Analysis;
}

/// What the user chose of a launch's shape. The program picks the rest.
struct LaunchShape {
  std::optional<Size> block;
  std::optional<int> pixels_per_thread;

  bool operator==(const LaunchShape&) const = default;
};

/// The moment that a frame shows.
struct Moment {
  int frame = 0;  // since the last restart
  float time = 0;
  float2 mouse{};  // in pixels
  bool mouse_down = false;
};

/// All that a program needs for one frame.
struct FrameInputs {
  const Context& context;
  Target target;
  InputImage* input;  // null unless the program reads it
  std::span<const std::byte> controls;
  Moment moment;
  LaunchShape shape;
  Scratch& scratch;
};

struct ProgramInfo {
  std::string name;
  std::string summary;
  std::string source;                        // empty where it is not one file that users can copy
  std::vector<std::filesystem::path> files;  // a user's file, then what it includes
  ControlSchema schema;
  std::shared_ptr<const Compiled> compiled;         // null unless it was compiled at run time
  std::shared_ptr<const plain::Analysis> analysis;  // null unless it has plain kernels

  bool reads_input = false;
  bool keeps_state = false;  // a frame depends on the ones before

  // What it asks of the frame.
  bool takes_pointer = true;
  bool takes_surface = true;
  bool needs_packed_rows = false;
  std::optional<Format> default_format;
  std::optional<Size> default_size;

  // Which parts of a LaunchShape it follows.
  bool takes_block = false;
  bool takes_pixels_per_thread = false;
};

/// A kernel that is ready to run. It holds no state of its own: that lives in the Scratch.
class Program : Pinned {
 public:
  explicit Program(ProgramInfo info) : info_(std::move(info)) {}
  virtual ~Program() = default;

  [[nodiscard]] const ProgramInfo& info() const { return info_; }

  /// On CUDA, comes before each plan that is launched: for work that is not one of its passes.
  virtual void prepare(const FrameInputs& /*frame*/, StageClock& /*clock*/) const {}
  /// The launches that make one frame on CUDA.
  [[nodiscard]] virtual std::vector<Pass> plan(const FrameInputs& frame) const = 0;
  virtual void run_on_cpu(const FrameInputs& frame) const = 0;

 private:
  ProgramInfo info_;
};

/// Makes one frame on the context's back end, as the kernel stage.
void run(const Program& program, const FrameInputs& frame, StageClock& clock);

}  // namespace ks
