// The left pane: kernel, controls, path and frame.
#include <algorithm>

#include "app/window/feature.hpp"
#include "program/catalogue.hpp"
#include "ui/kernel_panel.hpp"
#include "ui/path_panel.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

class Sidebar final : public Feature {
 public:
  explicit Sidebar(Workbench& workbench) : Feature(workbench) {
    for (const ProgramInfo& kernel : kernel_catalogue()) {
      kernels_.push_back({kernel.name, kernel.name, kernel.summary});
    }
    note_kernel();
  }

  std::vector<Action> actions() override {
    return {
        {Menu::view, "Next kernel", ImGuiKey_K, [this] { cycle_kernel(1); }},
        {Menu::view, "Previous kernel", ImGuiMod_Shift | ImGuiKey_K, [this] { cycle_kernel(-1); }},
        {Menu::view, "Next path", ImGuiKey_P, [this] { cycle_path(1); }},
        {Menu::view, "Previous path", ImGuiMod_Shift | ImGuiKey_P, [this] { cycle_path(-1); }}};
  }

  void scene_changed(const Scene& before) override {
    note_kernel();
    // Figures of different work are no comparison.
    const FrameSpec was = before.spec();
    const FrameSpec& now = bench.renderer().spec();
    if (before.program != bench.scene().program || was.size != now.size ||
        was.format != now.format || before.settings.controls != bench.scene().settings.controls) {
      last_figures_.clear();
    }
  }

  void update() override {
    if (!bench.summary.stages.empty()) {
      last_figures_[bench.renderer().path().name] = bench.summary.stages;
    }
  }

  void draw_sidebar() override {
    ui::heading("Kernel");
    if (const auto kernel = ui::kernel_list(kernels_, bench.settings.kernel)) {
      bench.choose_kernel(*kernel);
    }

    ui::heading("Controls");
    if (bench.settings.kernel == bench.scene().settings.kernel) {
      ui::controls_panel(bench.scene().program->info().schema, bench.settings.controls);
    } else {
      ui::text("Loading…", ui::color::muted);
    }

    ui::heading("Path");
    if (const auto path = ui::path_list(paths(), bench.settings.path, bench.renderer().path().name,
                                        bench.on_cuda())) {
      bench.settings.path = *path;
    }

    ui::heading("Frame");
    ui::frame_panel(bench.settings, bench.follow_view, bench.renderer().spec());
  }

 private:
  /// A user's file joins the list once it has loaded.
  void note_kernel() {
    const std::string& kernel = bench.scene().settings.kernel;
    const std::string label = std::filesystem::path(kernel).filename();
    bench.window().set_title(label + " - Kernelscope");
    if (std::ranges::count(kernels_, kernel, &ui::KernelEntry::kernel) == 0) {
      kernels_.push_back({kernel, label, kernel});
    }
  }

  std::vector<ui::PathEntry> paths() {
    std::vector<ui::PathEntry> entries;
    for (const PathInfo& path : all_paths()) {
      auto reason = bench.machine().why_unavailable(path);
      if (!reason) reason = why_unfit(bench.scene().program->info(), path);
      entries.push_back({&path, reason, last_figures_[path.name]});
    }
    return entries;
  }

  template <typename Items, typename Name>
  static const auto& neighbour(const Items& items, std::string_view current, int step, Name name) {
    const auto index = std::ranges::find(items, current, name) - items.begin();
    return items[(index + step + items.size()) % items.size()];
  }

  void cycle_kernel(int step) {
    bench.choose_kernel(
        neighbour(kernels_, bench.settings.kernel, step, &ui::KernelEntry::kernel).kernel);
  }

  void cycle_path(int step) {
    std::vector<ui::PathEntry> usable = paths();
    std::erase_if(usable,
                  [](const ui::PathEntry& entry) { return entry.why_unavailable.has_value(); });
    const auto name = [](const ui::PathEntry& entry) { return entry.path->name; };
    bench.settings.path = name(neighbour(usable, bench.renderer().path().name, step, name));
  }

  std::vector<ui::KernelEntry> kernels_;
  std::map<std::string_view, std::vector<StageFigures>> last_figures_;
};

}  // namespace

std::unique_ptr<Feature> make_sidebar(Workbench& bench) {
  return std::make_unique<Sidebar>(bench);
}

}  // namespace ks
