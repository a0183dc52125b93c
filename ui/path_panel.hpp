#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "interop/path.hpp"
#include "render/settings.hpp"
#include "timing/statistics.hpp"

namespace ks::ui {

struct PathEntry {
  const PathInfo* path = nullptr;
  std::optional<std::string> why_unavailable;
  std::span<const StageFigures> last_figures;  // with this kernel, format and size; may be empty
};

/// `chosen` may be "auto"; `running` never is. Returns the name that was clicked.
std::optional<std::string> path_list(std::span<const PathEntry> entries, std::string_view chosen,
                                     std::string_view running, bool on_cuda);

/// Format, size, frames in flight and flipping. `frame` is what they come to at present.
void frame_panel(Settings& settings, bool& follow_view, const FrameSpec& frame);

}  // namespace ks::ui
