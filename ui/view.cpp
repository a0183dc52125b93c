#include "ui/view.hpp"

#include <algorithm>
#include <cmath>

namespace ks::ui {
namespace {

/// The view that puts the frame's corner there, at that zoom.
View placed(View view, const ViewMapping& mapping, Point corner, double zoom) {
  const auto center = [&](double pane_start, int pane_length, double start, int length) {
    return std::clamp((pane_start + pane_length / 2.0 - start) / (zoom * length), 0.0, 1.0);
  };
  view.fit = false;
  view.zoom = zoom;
  view.center = {
      center(mapping.pane_corner.x, mapping.pane.width, corner.x, mapping.frame.width),
      center(mapping.pane_corner.y, mapping.pane.height, corner.y, mapping.frame.height)};
  return view;
}

}  // namespace

Point ViewMapping::to_frame(Point on_screen) const {
  return {(on_screen.x - frame_corner.x) / zoom, (on_screen.y - frame_corner.y) / zoom};
}

Point ViewMapping::to_screen(Point in_frame) const {
  return {frame_corner.x + in_frame.x * zoom, frame_corner.y + in_frame.y * zoom};
}

ViewMapping map_view(const View& view, Point pane_corner, Size pane, Size frame) {
  const double zoom =
      view.fit ? std::min(1.0 * pane.width / frame.width, 1.0 * pane.height / frame.height)
               : view.zoom;
  const Point center = view.fit ? Point{0.5, 0.5} : view.center;
  // On a whole pixel, so that 1:1 is exact.
  const Point corner{
      std::round(pane_corner.x + pane.width / 2.0 - center.x * frame.width * zoom),
      std::round(pane_corner.y + pane.height / 2.0 - center.y * frame.height * zoom)};
  return {pane_corner, pane, frame, corner, zoom};
}

View zoomed(View view, const ViewMapping& mapping, double factor, Point anchor) {
  const double zoom = std::clamp(mapping.zoom * factor, min_zoom, max_zoom);
  const Point fixed = mapping.to_frame(anchor);
  return placed(view, mapping, {anchor.x - fixed.x * zoom, anchor.y - fixed.y * zoom}, zoom);
}

View panned(View view, const ViewMapping& mapping, Point offset) {
  return placed(view, mapping,
                {mapping.frame_corner.x + offset.x, mapping.frame_corner.y + offset.y},
                mapping.zoom);
}

std::optional<Placement> visible_part(const ViewMapping& mapping, int framebuffer_height,
                                      bool smooth) {
  const Point pane = mapping.pane_corner;
  const Point start = mapping.frame_corner;
  const Point end = mapping.to_screen({1.0 * mapping.frame.width, 1.0 * mapping.frame.height});
  // A frame thinner than a screen pixel still gets one.
  const Point low{std::max(start.x, pane.x), std::max(start.y, pane.y)};
  const Point high{
      std::min(std::max(std::round(end.x), start.x + 1), pane.x + mapping.pane.width),
      std::min(std::max(std::round(end.y), start.y + 1), pane.y + mapping.pane.height)};
  if (high.x <= low.x || high.y <= low.y) return std::nullopt;
  const Point first = mapping.to_frame(low);
  const Point last = mapping.to_frame(high);
  return Placement{.x = static_cast<int>(low.x),
                   .y = framebuffer_height - static_cast<int>(high.y),
                   .size = {static_cast<int>(high.x - low.x), static_cast<int>(high.y - low.y)},
                   .left = static_cast<float>(first.x / mapping.frame.width),
                   .top = static_cast<float>(first.y / mapping.frame.height),
                   .right = static_cast<float>(last.x / mapping.frame.width),
                   .bottom = static_cast<float>(last.y / mapping.frame.height),
                   .smooth = smooth && mapping.zoom < 1};
}

}  // namespace ks::ui
