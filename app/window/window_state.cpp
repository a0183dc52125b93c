#include "app/window/window_state.hpp"

#include "render/json.hpp"

namespace ks {
namespace {

/// The value at a place such as "/view/zoom", or null.
const Json& find(const Json& state, const char* place) {
  static const Json absent;
  const Json::json_pointer pointer(place);
  return state.contains(pointer) ? state.at(pointer) : absent;
}

void read(const Json& state, const char* place, bool& value) {
  if (const Json& found = find(state, place); found.is_boolean()) value = found;
}

template <typename T>
bool read(const Json& state, const char* place, T& value, double low, double high) {
  const Json& found = find(state, place);
  if (!found.is_number() || found.get<double>() < low || found.get<double>() > high) return false;
  value = static_cast<T>(found.get<double>());
  return true;
}

}  // namespace

Workspace capture_workspace(Workbench& bench, const Features& features, const WindowPlace& place) {
  Json kept = Json::object();
  for_each_feature(bench, features, [&](const Feature& feature) { feature.save(kept); });
  const ui::View& view = bench.view;
  const ui::Layout& layout = bench.layout;
  const Json state{
      {"place",
       {{"x", place.x},
        {"y", place.y},
        {"width", place.size.width},
        {"height", place.size.height},
        {"maximized", place.maximized}}},
      {"layout", {{"left", layout.left}, {"right", layout.right}, {"bottom", layout.bottom}}},
      {"tab", bench.tab},
      {"view",
       {{"fit", view.fit},
        {"zoom", view.zoom},
        {"x", view.center.x},
        {"y", view.center.y},
        {"smooth", view.smooth},
        {"sets_size", bench.follow_view}}},
      {"features", kept},
      {"moment",
       {{"time", bench.time},
        {"paused", bench.paused_by_user()},
        {"vsync", bench.window().vsync()}}}};
  return {bench.intended(), json_text(state)};
}

void restore_window(Workbench& bench, const Features& features, const std::string& state,
                    Restore depth) {
  const Json json = parse_json(state);
  read(json, "/layout/left", bench.layout.left, 0, 1000);
  read(json, "/layout/right", bench.layout.right, 0, 1000);
  read(json, "/layout/bottom", bench.layout.bottom, 0, 1000);
  if (const Json& tab = find(json, "/tab"); tab.is_string()) bench.tab = tab;
  if (const Json& kept = find(json, "/features"); kept.is_object()) {
    for_each_feature(bench, features, [&](Feature& feature) { feature.restore(kept); });
  }
  if (depth == Restore::arrangement) return;

  read(json, "/view/fit", bench.view.fit);
  read(json, "/view/zoom", bench.view.zoom, ui::min_zoom, ui::max_zoom);
  read(json, "/view/x", bench.view.center.x, -1e6, 1e6);
  read(json, "/view/y", bench.view.center.y, -1e6, 1e6);
  read(json, "/view/smooth", bench.view.smooth);
  read(json, "/view/sets_size", bench.follow_view);
  if (depth == Restore::view) return;

  read(json, "/moment/time", bench.time, -1e30, 1e30);
  read(json, "/moment/paused", bench.paused);
  bool vsync = bench.window().vsync();
  read(json, "/moment/vsync", vsync);
  bench.window().set_vsync(vsync);
}

std::optional<WindowPlace> saved_place(const std::string& state) {
  const Json json = parse_json(state);
  constexpr double limit = 32767;  // X11's
  WindowPlace place;
  read(json, "/place/maximized", place.maximized);
  const bool whole = read(json, "/place/x", place.x, -limit, limit) &&
                     read(json, "/place/y", place.y, -limit, limit) &&
                     read(json, "/place/width", place.size.width, 100, limit / 2) &&
                     read(json, "/place/height", place.size.height, 100, limit / 2);
  return whole ? std::optional(place) : std::nullopt;
}

}  // namespace ks
