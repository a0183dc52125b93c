#pragma once

#include <memory>
#include <stop_token>

#include "interop/path.hpp"
#include "render/settings.hpp"

namespace ks {

/// Settings, with the kernel and the image that they name loaded.
struct Scene {
  Settings settings;
  std::shared_ptr<const Program> program;
  std::shared_ptr<InputImage> input;  // null when none is given and the program reads none

  /// The frame, with the defaults filled in.
  [[nodiscard]] FrameSpec spec() const;

  /// The least that a frame moves through memory: the frame, the input and the history, once each.
  [[nodiscard]] double bytes_per_frame() const;
};

/// Loads what `settings` names for `device` (null: the CPU), and takes from `loaded` what has not
/// changed. Clear a member of `loaded` to have it read again. Any thread may call this.
Scene load_scene(const Settings& settings, const CudaDevice* device, const Scene& loaded = {},
                 const std::stop_token& cancel = {});

/// Why the program cannot write to what the path gives it; nothing where it can.
std::optional<std::string> why_unfit(const ProgramInfo& program, const PathInfo& path);

}  // namespace ks
