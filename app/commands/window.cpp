#include "app/cli/command.hpp"
#include "app/cli/settings_options.hpp"
#include "app/window/frame_loop.hpp"
#include "core/error.hpp"
#include "core/log.hpp"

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
    const Settings settings = settings_.resolve();
    Window window;
    if (no_vsync_) window.set_vsync(false);
    Workbench bench(window, settings);
    bench.paused = paused_ && !frames_;
    const Features features = make_features(bench);
    run_frame_loop(bench, features, frames_);
    if (frames_) log_summary(bench);
    return exit_done;
  }

 private:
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
