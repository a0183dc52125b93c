// The input image: its section of the sidebar, the recent list, and reloading it.
#include <algorithm>

#include "app/window/feature.hpp"
#include "app/window/image_dialogs.hpp"
#include "image/image_file.hpp"
#include "os/file_watcher.hpp"
#include "render/json.hpp"
#include "ui/file_browser.hpp"
#include "ui/input_panel.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

constexpr std::size_t max_recent = 10;

class Inputs final : public Feature {
 public:
  explicit Inputs(Workbench& workbench) : Feature(workbench) { remember(input()); }

  std::vector<Action> actions() override {
    return {{Menu::file, "Open an image…", ImGuiMod_Ctrl | ImGuiKey_I, [this] { browse(); }}};
  }

  void scene_changed(const Scene& before) override {
    if (before.settings.input != input()) remember(input());
  }

  void update() override {
    // What was asked for, so that a save during the loading is not missed.
    if (const std::string& wanted = bench.settings.input; wanted != watched_) {
      watched_ = wanted;
      std::error_code ignored;
      // A pipe cannot be read twice.
      const bool is_file = std::filesystem::is_regular_file(wanted, ignored);
      watcher_.watch(std::vector<std::filesystem::path>(is_file ? 1 : 0, wanted));
    }
    if (watcher_.changed()) bench.reload_input();
  }

  void draw_sidebar() override {
    const Scene& scene = bench.scene();
    ui::heading("Input");
    const ui::InputRequest request =
        ui::input_panel({.file = bench.settings.input,
                         .image = scene.input ? &scene.input->image() : nullptr,
                         .loading = bench.settings.input != input(),
                         .kernel_reads_it = scene.program->info().reads_input,
                         .recent = recent_});
    if (request.browse) browse();
    if (request.clear) bench.settings.input.clear();
    if (request.open) open_image(*request.open);
  }

  void draw_menu(Menu menu) override {
    if (menu != Menu::file) return;
    if (!ImGui::BeginMenu("Recent images", !recent_.empty())) {
      ui::landmark("menu", "Recent images");
      return;
    }
    const auto chosen = ui::recent_inputs_menu(recent_);
    ImGui::EndMenu();
    if (chosen) open_image(*chosen);
  }

  void draw_windows() override {
    if (const auto file = opener_.draw()) open_image(*file);
  }

  void save(Json& state) const override { state["recent_inputs"] = recent_; }

  void restore(const Json& state) override {
    std::vector<std::string> files;
    read_field(state, "recent_inputs", files);
    std::for_each(files.rbegin(), files.rend(), [this](const auto& file) { remember(file); });
    remember(input());
  }

 private:
  [[nodiscard]] const std::string& input() const { return bench.scene().settings.input; }

  void browse() { opener_.open(image_to_open("Open an image", input())); }

  /// Anything else is read as the input too, so that the error is about an image, not a kernel.
  void open_image(const std::string& file) {
    if (is_image_file(file)) {
      bench.files_to_open.push_back(file);
    } else {
      bench.settings.input = file;
    }
  }

  void remember(const std::string& file) {
    if (file.empty()) return;
    const std::string path = std::filesystem::absolute(file).lexically_normal();
    std::erase(recent_, path);
    recent_.insert(recent_.begin(), path);
    if (recent_.size() > max_recent) recent_.pop_back();
  }

  std::vector<std::string> recent_;  // the latest first
  std::string watched_;
  FileWatcher watcher_;
  ui::FileBrowser opener_;
};

}  // namespace

std::unique_ptr<Feature> make_inputs(Workbench& bench) {
  return std::make_unique<Inputs>(bench);
}

}  // namespace ks
