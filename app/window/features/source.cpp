// The Source tab, live reloading, and starting a kernel file.
#include "app/window/background_job.hpp"
#include "app/window/feature.hpp"
#include "app/window/kernel_watch.hpp"
#include "compile/compile.hpp"
#include "core/error.hpp"
#include "os/editor.hpp"
#include "os/files.hpp"
#include "program/catalogue.hpp"
#include "program/examples.hpp"
#include "ui/file_browser.hpp"
#include "ui/source_panel.hpp"

namespace ks {
namespace {

using WallClock = std::chrono::system_clock;

class Source final : public Feature {
 public:
  explicit Source(Workbench& workbench) : Feature(workbench), watch_(workbench) { note_program(); }

  std::vector<Action> actions() override {
    return {{Menu::file, "New kernel…", ImGuiMod_Ctrl | ImGuiKey_N, [this] { start_file(false); }},
            {Menu::file, "Open a kernel…", ImGuiMod_Ctrl | ImGuiKey_O,
             [this] { opener_.open({"Open a kernel", false, {".cu", ".cuh"}}); }},
            {Menu::file, "Edit the kernel", ImGuiKey_F4, [this] { edit(); }},
            {Menu::file, "Reload the kernel", ImGuiKey_F5, [this] { bench.reload_kernel(); }}};
  }

  void update() override {
    const bool new_text = watch_.update();
    if (bench.failure && bench.failure->of_loading && bench.failure->message != error_) {
      error_ = bench.failure->message;
      if (!find_diagnostics(error_).empty()) bench.tab = tab();
      watch_.read_again();
    }
    const auto place = bench.held() ? bench.fault->place : std::nullopt;
    if (std::exchange(fault_place_, place) != place || new_text) show_files();
    if (cpu_now_us() - measured_at_us_ < 250'000) return;
    measured_at_us_ = cpu_now_us();
    state_.times.measure(bench.history.frames(), bench.on_cuda());
  }

  void scene_changed(const Scene& before) override {
    const Scene& now = bench.scene();
    resources_are_stale_ = true;
    // Times of different work are no comparison.
    Settings was = before.settings;
    was.kernel_options = now.settings.kernel_options;
    was.controls = keep_valid(now.program->info().schema, was.controls);
    if (was != now.settings || before.spec() != now.spec() || before.input != now.input) {
      state_.times.start_over();
    } else if (before.program != now.program) {
      state_.times.next_version();
    }
    if (before.program == now.program) return;
    note_program();
    awaited_save_ = std::exchange(watch_.saved_at, std::nullopt);
  }

  void after_render() override {
    // The driver prints what a kernel has printed only when it is waited for.
    if (prints_on_device_) finish(bench.machine().context().stream());
    rendered_save_ = std::exchange(awaited_save_, std::nullopt);
  }

  void before_swap() override {
    if (bench.held()) rendered_save_.reset();
    if (!rendered_save_) return;
    bench.machine().context().finish();
    const std::chrono::duration<double, std::micro> delay =
        WallClock::now() - *std::exchange(rendered_save_, std::nullopt);
    state_.save_to_pixels_us = delay.count();
    bench.notify(fmt::format("Reloaded {}: {} from save to pixels",
                             bench.scene().program->info().name, format_time(delay.count())));
  }

  [[nodiscard]] const char* tab() const override { return "Source"; }

  void draw_tab() override {
    if (resources_are_stale_ && bench.renderer().frames() > 0) query_resources();
    if (state_.page == ui::SourcePage::sass) fetch_sass();
    state_.on_cuda = bench.on_cuda();
    state_.compiling = bench.loading();
    const ui::SourceRequest request =
        ui::source_panel(state_, bench.settings.kernel_options.memory_checks);
    if (request.edit) edit();
    if (request.copy || request.start_new) start_file(request.copy);
  }

  void draw_windows() override {
    if (const auto file = opener_.draw()) bench.files_to_open.push_back(*file);
    if (const auto file = creator_.draw()) {
      create_kernel_file(*file, new_text_);
      const Settings original = bench.settings;
      bench.open(*file);
      if (new_text_ == bench.scene().program->info().source) {
        bench.settings.controls = original.controls;
      }
      bench.tab = tab();
    }
  }

 private:
  void note_program() {
    const Compiled* compiled = bench.scene().program->info().compiled.get();
    prints_on_device_ = compiled != nullptr && compiled->ptx.find("vprintf") != std::string::npos;
    state_.ptx = compiled != nullptr ? ui::CodeText(compiled->ptx) : ui::CodeText();
    state_.sass.reset();
    state_.passes.clear();
    state_.save_to_pixels_us.reset();
    state_.compiler = compiled != nullptr ? compiled->compiler_name : "";
    error_.clear();
    watch_.read_again();
  }

  void show_files() {
    std::vector<Diagnostic> marks = find_diagnostics(error_);
    const auto& compiled = bench.scene().program->info().compiled;
    if (error_.empty() && compiled) marks = compiled->diagnostics;
    if (fault_place_) marks.insert(marks.begin(), *fault_place_);
    state_.is_file = is_kernel_file(bench.intended().kernel);
    state_.show(watch_.files(), marks);
  }

  void query_resources() {
    resources_are_stale_ = false;
    state_.passes.clear();
    const auto& compiled = bench.scene().program->info().compiled;
    for (const Pass& pass : bench.renderer().passes()) {
      if (pass.stage != Stage::kernel ||
          std::ranges::count(state_.passes, pass.name, &ui::PassCost::name) > 0) {
        continue;
      }
      state_.passes.push_back({pass.name, resources_of(pass, *bench.machine().cuda())});
      const char* lowered = nullptr;
      check_cuda(cudaFuncGetName(&lowered, pass.kernel), "query the kernel's name");
      if (!compiled) continue;
      const auto found = std::ranges::find(compiled->kernels, lowered, &KernelFigures::name);
      if (found != compiled->kernels.end()) {
        state_.passes.back().spill_bytes = found->spill_store_bytes;
      }
    }
  }

  /// The disassembler is a program that takes a moment, so it runs beside the window.
  void fetch_sass() {
    const auto& compiled = bench.scene().program->info().compiled;
    if (state_.sass || !compiled) return;
    bench.wake();
    if (!sass_.busy()) {
      sass_of_ = compiled;
      sass_.start([compiled](const std::stop_token&) {
        return disassemble(compiled->binary).value_or("");
      });
      return;
    }
    try {
      if (const auto text = sass_.take(); text && sass_of_ == compiled) state_.sass.emplace(*text);
    } catch (const Error&) {
      if (sass_of_ == compiled) state_.sass.emplace();  // or it would be tried again and again
      throw;
    }
  }

  void edit() {
    if (!state_.is_file) fail("a built-in kernel has no file to edit; use Copy to my kernel");
    if (state_.files.empty()) return open_in_editor(bench.intended().kernel, 1);
    const ui::ShownFile& shown = state_.files.at(state_.file);
    open_in_editor(shown.path, shown.code.line());
  }

  void start_file(bool copy) {
    const ProgramInfo& info = bench.scene().program->info();
    new_text_ = copy ? info.source : std::string(starter_kernel());
    const std::string stem = copy ? "my-" + info.name : "my-kernel";
    std::error_code absent;
    const bool taken = std::filesystem::exists(stem + ".cu", absent);
    creator_.open(
        {.title = copy ? "Copy to my kernel" : "New kernel",
         .save = true,
         .extensions = {".cu"},
         .start = taken ? unused_file_name(stem, ".cu") : std::filesystem::absolute(stem + ".cu"),
         .may_replace = false});
  }

  KernelWatch watch_;
  ui::SourceState state_;
  std::string error_;  // of the last load; it outlives its banner
  std::optional<Diagnostic> fault_place_;
  std::optional<WallClock::time_point> awaited_save_;
  std::optional<WallClock::time_point> rendered_save_;
  bool prints_on_device_ = false;
  bool resources_are_stale_ = true;
  double measured_at_us_ = 0;
  std::shared_ptr<const Compiled> sass_of_;
  BackgroundJob<std::string> sass_;
  ui::FileBrowser opener_;
  ui::FileBrowser creator_;
  std::string new_text_;
};

}  // namespace

std::unique_ptr<Feature> make_source_tab(Workbench& bench) {
  return std::make_unique<Source>(bench);
}

}  // namespace ks
