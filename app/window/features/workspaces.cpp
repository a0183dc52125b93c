#include "app/window/features/workspaces.hpp"

#include "app/cli/settings_options.hpp"
#include "app/window/window_state.hpp"
#include "core/error.hpp"
#include "os/process.hpp"
#include "ui/file_browser.hpp"
#include "ui/workspace_dialog.hpp"

namespace ks {
namespace {

constexpr double between_bequests_us = 200'000;
constexpr double between_saves_us = 2'000'000;

class KeptWorkspaces final : public Workspaces {
 public:
  KeptWorkspaces(Workbench& workbench, const Features& features, const LastWorkspace& last)
      : Workspaces(workbench), features_(features), last_(last) {}

  std::vector<Action> actions() override {
    return {{Menu::file, "Open a workspace…", ImGuiKey_None,
             [this] { opener_.open({"Open a workspace", false, {".json"}}); }},
            {Menu::file, "Save the workspace…", ImGuiMod_Ctrl | ImGuiKey_S,
             [this] { saver_.open({"Save the workspace", true, {".json"}, suggested_file()}); }},
            {Menu::file, "Copy as a command line", ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_C,
             [this] { copy_command_line(); }}};
  }

  void update() override {
    const double now_us = cpu_now_us();
    if (now_us - bequeathed_at_us_ < between_bequests_us) return;
    bequeathed_at_us_ = now_us;
    // Asking takes a round trip to the display server.
    place_ = bench.window().place();
    bequeath(to_text(capture()));
    if (now_us - saved_at_us_ < between_saves_us) return;
    saved_at_us_ = now_us;
    keep();
  }

  /// The new scene has not run yet, and may be the one that faults.
  void scene_changed(const Scene& /*before*/) override { bequeath(to_text(capture())); }

  void keep() override {
    // The clock alone is no reason to write, and an idle window leaves another's file alone.
    const double time = std::exchange(bench.time, 0);
    const Workspace now = capture();
    bench.time = time;
    if (saving_failed_ || (now.settings == saved_.settings && now.window == saved_.window)) return;
    try {
      last_.save(now);
      saved_ = now;
    } catch (const Error& error) {
      saving_failed_ = true;
      bench.report(fmt::format("This window's workspace will not be kept: {}", error.what()));
    }
  }

  bool open(const std::string& file) override {
    if (!is_workspace_file(file)) return false;
    offer(file, read_workspace(file));
    return true;
  }

  void offer(const std::string& file, Workspace workspace) override {
    file_ = std::filesystem::absolute(file);
    offered_ = std::move(workspace);
    if (!brings_code(offered_->settings)) accept();
    bench.wake();
  }

  void draw_windows() override {
    if (const auto file = opener_.draw()) offer(*file, read_workspace(*file));
    if (const auto file = saver_.draw()) {
      write_workspace(*file, capture());
      file_ = *file;
      bench.notify("Saved " + file->string());
    }
    if (!offered_) return;
    std::vector<std::string> options =
        to_arguments({.kernel_options = offered_->settings.kernel_options});
    options.erase(options.begin(), options.begin() + 2);  // --kernel, which has a line of its own
    const auto agreed =
        ui::ask_about_workspace(file_.string(), offered_->settings.kernel, shell_line(options));
    if (agreed == true) accept();
    if (agreed) offered_.reset();
  }

 private:
  Workspace capture() { return capture_workspace(bench, features_, place_); }

  void accept() {
    const Workspace workspace = *std::exchange(offered_, std::nullopt);
    bench.request(workspace.settings);
    restore_window(bench, features_, workspace.window, Restore::view);
  }

  [[nodiscard]] std::filesystem::path suggested_file() const {
    if (!file_.empty()) return file_;
    return std::filesystem::absolute(bench.intended().kernel).replace_extension(".json");
  }

  void copy_command_line() {
    std::vector<std::string> words = to_arguments(with_absolute_paths(bench.intended()));
    words.insert(words.begin(), "kernelscope");
    ImGui::SetClipboardText(shell_line(words).c_str());
    bench.notify("Copied: " + shell_line(words));
  }

  const Features& features_;
  const LastWorkspace& last_;
  WindowPlace place_ = bench.window().place();
  Workspace saved_;
  bool saving_failed_ = false;
  double bequeathed_at_us_ = -between_bequests_us;
  double saved_at_us_ = cpu_now_us();
  ui::FileBrowser opener_;
  ui::FileBrowser saver_;
  std::filesystem::path file_;
  std::optional<Workspace> offered_;
};

}  // namespace

std::unique_ptr<Workspaces> make_workspaces(Workbench& bench, const Features& features,
                                            const LastWorkspace& last) {
  return std::make_unique<KeptWorkspaces>(bench, features, last);
}

}  // namespace ks
