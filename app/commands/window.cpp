#include "app/cli/command.hpp"
#include "app/cli/settings_options.hpp"
#include "app/supervisor/supervisor.hpp"
#include "app/window/features/workspaces.hpp"
#include "app/window/frame_loop.hpp"
#include "app/window/window_state.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "fault/output.hpp"
#include "os/heap.hpp"
#include "program/catalogue.hpp"

namespace ks {
namespace {

void log_summary(Workbench& bench) {
  const Percentiles frame_us = bench.history.frame_us();
  if (frame_us.median <= 0) return;
  std::string stages;
  for (const StageFigures& stage : stage_figures(bench.history.frames())) {
    if (const double cost = stage_cost_us(stage, bench.on_cuda()); cost > 0) {
      stages += fmt::format(", {} {}", stage_info(stage.stage).name, format_time(cost));
    }
  }
  log(LogLevel::info,
      fmt::format("{} path on {}, vsync {}: {} a frame (p99 {}){}", bench.renderer().path().name,
                  bench.machine().backend_description(), bench.window().vsync() ? "on" : "off",
                  format_time(frame_us.median), format_time(frame_us.p99), stages));
}

class OpenWindow final : public Command {
 public:
  explicit OpenWindow(Options& options) : settings_(options) {
    options.value(
        "--frames", "N", "Quit after N frames, and print their timings",
        [&](const std::string& text) { frames_ = parse_integer(text, 1, 1'000'000'000); });
    options.flag("--no-vsync", "Do not wait for the display", no_vsync_);
    options.flag("--paused", "Start paused, on frame 0", paused_);
    options.flag("--version", "Print the version",
                 [] { fail_usage("--version goes first, and alone"); });
  }

  int run() override {
    if (frames_) return run_for_frames();
    const LastWorkspace last;
    return show(choose_opening(last), last, nullptr);
  }

  [[nodiscard]] bool recovers() const override { return !frames_; }

  int recover(const Recovery& recovery) override {
    const LastWorkspace last;
    if (recovery.bequest.empty()) return show(choose_opening(last), last, &recovery);
    return show({parse_workspace(recovery.bequest), Restore::moment, Tolerance::anything}, last,
                &recovery);
  }

 private:
  using Tolerance = Workbench::Tolerance;

  struct Opening {
    Workspace workspace;
    Restore depth = Restore::arrangement;
    Tolerance tolerance = Tolerance::broken_kernel;
    std::optional<Workspace> offered;  // FILE, where it must be asked about
    bool welcomes = false;
  };

  /// A measurement: it neither reads nor writes the last workspace, and stops at any error.
  int run_for_frames() {
    const Settings settings = settings_.resolve();
    const PrintfToLog kernel_output;
    Window window;
    if (no_vsync_) window.set_vsync(false);
    Workbench bench(window, settings, Tolerance::nothing);
    const Features features = make_features(bench);
    run_frame_loop(bench, features, frames_);
    log_summary(bench);
    return exit_done;
  }

  /// The last workspace's settings come back only where the command line asks for nothing else.
  [[nodiscard]] Opening choose_opening(const LastWorkspace& last) const {
    Opening opening{{with_absolute_paths(settings_.resolve())}};
    Settings& settings = opening.workspace.settings;
    if (last.found()) opening.workspace.window = last.found()->window;
    const std::string& file = settings_.file();
    const bool names_workspace = !file.empty() && is_workspace_file(file);
    if (names_workspace) opening.offered = {settings, read_workspace(file).window};

    const DeviceChoice device = settings.device;
    const bool continues =
        last.found() &&
        (names_workspace || (!settings_.has_options() &&
                             (file.empty() || (is_kernel_file(settings.kernel) &&
                                               settings.kernel == last.found()->settings.kernel))));
    if (continues) {
      settings = last.found()->settings;
      opening.depth = Restore::view;
      opening.tolerance = Tolerance::anything;
    } else if (names_workspace) {
      settings = {};
    } else if (file.empty() && !settings_.has_options() && !paused_ && !no_vsync_) {
      settings = {.kernel = "silk", .size = Size{768, 384}};
      opening.welcomes = true;
    }
    settings.device = device;
    return opening;
  }

  int show(const Opening& opening, const LastWorkspace& last, const Recovery* recovery) const {
    use_one_heap();
    const Workspace& workspace = opening.workspace;
    const bool cautious = recovery != nullptr && recovery->cautious;
    const PrintfToLog kernel_output;
    if (recovery != nullptr && recovery->awaits_gpu() && why_no_cuda()) return exit_try_again;
    Window window(saved_place(workspace.window));
    if (no_vsync_) window.set_vsync(false);
    Workbench bench(window,
                    cautious ? Settings{.device = workspace.settings.device} : workspace.settings,
                    opening.tolerance);
    if (recovery != nullptr && recovery->awaits_gpu() && !bench.on_cuda()) return exit_try_again;
    if (recovery != nullptr && recovery->crowds_gpu()) return exit_try_again;
    if (cautious && is_kernel_file(workspace.settings.kernel)) bench.unloaded = workspace.settings;
    bench.paused = paused_;
    bench.shows_hints = opening.welcomes;
    bench.follow_view = opening.welcomes && bench.on_cuda();  // a large view would slow a CPU down

    Features features = make_features(bench);
    auto keeper = make_workspaces(bench, features, last);
    Workspaces& workspaces = *keeper;
    features.push_back(std::move(keeper));
    restore_window(bench, features, workspace.window, opening.depth);
    if (!last.problem().empty() && recovery == nullptr) bench.report(last.problem());
    if (opening.offered && !cautious) workspaces.offer(settings_.file(), *opening.offered);
    if (recovery != nullptr) bench.fault = recovery->fault;

    run_frame_loop(bench, features, std::nullopt);
    workspaces.keep();
    return exit_done;
  }

  SettingsOptions settings_;
  std::optional<int> frames_;
  bool no_vsync_ = false;
  bool paused_ = false;
};

}  // namespace

extern const CommandInfo window_command{
    "", "Kernelscope: run a CUDA kernel, switch its OpenGL interop path live, and time every stage",
    "  kernelscope\n"
    "  kernelscope --kernel mandelbrot --path external --no-vsync\n"
    "  kernelscope my.cu\n"
    "  kernelscope photo.jpg --kernel downsample --size 640x360",
    make_command<OpenWindow>};

}  // namespace ks
