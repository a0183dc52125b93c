// What to try: shown on the first launch, and from the Help menu.
#include "app/window/feature.hpp"
#include "ui/help.hpp"

namespace ks {
namespace {

class Hints final : public Feature {
 public:
  using Feature::Feature;

  std::vector<Action> actions() override {
    return {{Menu::help, "What to try", ImGuiKey_None, [this] { bench.shows_hints = true; }}};
  }

  void draw_over_frame() override {
    if (bench.shows_hints && ui::hints_card()) bench.shows_hints = false;
  }
};

}  // namespace

std::unique_ptr<Feature> make_hints(Workbench& bench) {
  return std::make_unique<Hints>(bench);
}

}  // namespace ks
