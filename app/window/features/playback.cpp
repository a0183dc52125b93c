// The View menu's keys for time and zoom.
#include "app/window/feature.hpp"

namespace ks {
namespace {

class Playback final : public Feature {
 public:
  using Feature::Feature;

  std::vector<Action> actions() override {
    const auto zoom_by = [this](double factor) {
      return [=, this] {
        bench.view = ui::zoomed_about_middle(bench.view, bench.viewport.mapping, factor);
      };
    };
    return {
        {Menu::view, "Pause", ImGuiKey_Space, [this] { bench.paused = !bench.paused; },
         [this] { return bench.paused; }},
        {Menu::view, "One frame on", ImGuiKey_Period, [this] { bench.step(); }},
        {Menu::view, "Back to frame 0", ImGuiKey_R, [this] { bench.restart(); }},
        {Menu::view, "Vsync", ImGuiKey_V,
         [this] { bench.window().set_vsync(!bench.window().vsync()); },
         [this] { return bench.window().vsync(); }},
        {Menu::view, "Fit", ImGuiKey_F, [this] { bench.view.fit = true; }},
        {Menu::view, "Actual size", ImGuiKey_1,
         [this] { bench.view = ui::at_actual_size(bench.view, bench.viewport.mapping); }},
        {Menu::view, "Zoom in", ImGuiKey_Equal, zoom_by(2)},
        {Menu::view, "Zoom out", ImGuiKey_Minus, zoom_by(0.5)},
        {Menu::view, "Smooth when zoomed out", ImGuiKey_None,
         [this] { bench.view.smooth = !bench.view.smooth; }, [this] { return bench.view.smooth; }},
        {Menu::view, "Reset the layout", ImGuiKey_None, [this] { bench.layout = {}; }},
    };
  }
};

}  // namespace

std::unique_ptr<Feature> make_playback(Workbench& bench) {
  return std::make_unique<Playback>(bench);
}

}  // namespace ks
