#pragma once

#include <functional>

namespace ks::ui {

/// The panes' sizes, in em.
struct Layout {
  float left = 20;
  float right = 19;
  float bottom = 19.5F;
  bool operator==(const Layout&) const = default;
};

/// What goes into each part of the window. An empty `right` leaves that pane out.
struct Panes {
  std::function<void()> menu_bar;
  std::function<void()> banners;
  std::function<void()> left;
  std::function<void()> toolbar;
  std::function<void()> center;  // has no background: the frame is drawn underneath
  std::function<void()> right;
  std::function<void()> bottom;
};

/// Fills the window. Dragging the lines between the panes changes `layout`.
void draw_panes(Layout& layout, const Panes& panes);

}  // namespace ks::ui
