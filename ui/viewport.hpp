#pragma once

#include <imgui.h>

#include "ui/view.hpp"

namespace ks::ui {

struct Viewport {
  ViewMapping mapping;
  std::optional<Point> hovered;  // in the frame's pixels, when the mouse is over it
  bool right_button = false;     // held over the frame
};

/// The pane that the frame shows through. It fills the window, and zooms and pans `view`.
Viewport viewport(View& view, Size frame);

/// From framebuffer pixels to ImGui's coordinates, and back. They differ on some HiDPI displays.
ImVec2 to_imgui(Point pixels);
Point to_pixels(ImVec2 position);

struct ToolbarState {
  bool paused = false;
  bool vsync = true;
  double time = 0;
  int frame = 0;
  ViewMapping mapping;
};

struct ToolbarRequest {
  bool toggle_pause = false;
  bool step = false;
  bool restart = false;
  bool toggle_vsync = false;
};

/// The strip above the frame.
ToolbarRequest toolbar(const ToolbarState& state, View& view);

View at_actual_size(View view, const ViewMapping& mapping);
View zoomed_about_middle(View view, const ViewMapping& mapping, double factor);

/// A short message, over the bottom of the last viewport.
void toast(const ViewMapping& mapping, std::string_view message);

}  // namespace ks::ui
