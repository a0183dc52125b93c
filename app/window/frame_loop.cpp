#include "app/window/frame_loop.hpp"

#include <algorithm>
#include <cmath>

#include "app/window/shell.hpp"
#include "app/window/ui_report.hpp"
#include "ui/theme.hpp"

namespace ks {
namespace {

constexpr double idle_seconds = 0.05;
constexpr double paused_redraw_seconds = 1.0 / 60;
constexpr int settling_draws = 4;  // ImGui needs a few to lay out a change, however slow they are

class Loop {
 public:
  Loop(Workbench& bench, const Features& features)
      : bench_(bench), window_(bench.window()), features_(features), shell_(bench, features) {}

  /// Returns whether the kernel ran.
  bool turn() {
    const bool held = std::ranges::any_of(features_, &Feature::holds_frames);
    // Whatever held the frames ran this program too, and its variables now point into that run.
    const ProgramInfo& program = bench_.scene().program->info();
    if (std::exchange(was_held_, held) && !held && program.analysis && program.keeps_state) {
      bench_.restart();
    }
    const bool running = held || (!bench_.paused && !hidden_);
    const double wait = hidden_ || !bench_.awake() ? idle_seconds : paused_redraw_seconds;
    if (window_.wait_for_events(running ? 0 : wait)) bench_.wake();
    update();

    const double now_us = cpu_now_us();
    const double seconds = (now_us - std::exchange(last_turn_us_, now_us)) / 1e6;
    // Asking takes a round trip to the display server.
    if (now_us - hidden_checked_us_ > 1e5) {
      hidden_ = window_.hidden();
      hidden_checked_us_ = now_us;
    }
    std::optional<FrameRequest> request;
    if (!hidden_ && !held) request = bench_.next_frame(seconds);
    if (request || held || bench_.awake()) draws_owed_ = settling_draws;
    if (!hidden_ && draws_owed_ > 0) {
      --draws_owed_;
      draw(request);
    }
    for (FrameTiming& frame : bench_.machine().clock().collect()) {
      bench_.history.add(std::move(frame));
    }
    report_.write(bench_, hidden_);
    return request.has_value();
  }

 private:
  void each(const std::function<void(Feature&)>& call) {
    for_each_feature(bench_, features_, call);
  }

  void update() {
    std::ranges::move(window_.take_dropped_files(), std::back_inserter(bench_.files_to_open));
    for (const std::string& file : std::exchange(bench_.files_to_open, {})) {
      guarded(bench_, [&] {
        const auto takes = [&](const auto& feature) { return feature->open(file); };
        if (std::ranges::none_of(features_, takes)) bench_.open(file);
      });
    }
    each([](Feature& feature) { feature.update(); });
    const Scene before = bench_.scene();
    if (bench_.apply_settings()) each([&](Feature& feature) { feature.scene_changed(before); });
  }

  void draw(std::optional<FrameRequest> request) {
    StageClock& clock = bench_.machine().clock();
    if (request) {
      each([&](Feature& feature) { feature.before_render(*request); });
      clock.begin_frame();
      bench_.render(*request);
      each([](Feature& feature) { feature.after_render(); });
    }
    {
      const StageClock::Scope stage(clock, Stage::ui, Lane::cpu);
      report_.begin_ui();
      window_.begin_ui();
      shell_.build();
      ImGui::Render();
    }
    draw_frame(clock);
    {
      const StageClock::Scope stage(clock, Stage::ui, Lane::gl);
      window_.draw_ui();
    }
    each([](Feature& feature) { feature.before_swap(); });
    {
      const StageClock::Scope stage(clock, Stage::swap, Lane::gl);
      window_.swap();
    }
    clock.end_frame();
  }

  /// The frame goes straight to the window, and the panels over it.
  void draw_frame(StageClock& clock) {
    {
      const StageClock::Scope stage(clock, Stage::ui, Lane::gl);
      const ImVec4 backdrop = ImGui::ColorConvertU32ToFloat4(ui::color::backdrop);
      glBindFramebuffer(GL_FRAMEBUFFER, 0);
      glClearColor(backdrop.x, backdrop.y, backdrop.z, 1);
      glClear(GL_COLOR_BUFFER_BIT);
    }
    const auto height = static_cast<int>(std::lround(ui::to_pixels(ImGui::GetIO().DisplaySize).y));
    const auto placement = ui::visible_part(bench_.viewport.mapping, height, bench_.view.smooth);
    if (!placement) return;
    bool drawn = false;
    each([&](Feature& feature) { drawn = drawn || feature.draw_frame(*placement); });
    if (!drawn) bench_.renderer().draw(*placement);
  }

  Workbench& bench_;
  Window& window_;
  const Features& features_;
  Shell shell_;
  UiReport report_;
  bool hidden_ = false;
  bool was_held_ = false;
  int draws_owed_ = 0;
  double hidden_checked_us_ = 0;
  double last_turn_us_ = cpu_now_us();
};

}  // namespace

void run_frame_loop(Workbench& bench, const Features& features, std::optional<int> frame_limit) {
  Loop loop(bench, features);
  for (int frames = 0; !bench.window().should_close() && frames != frame_limit;) {
    if (loop.turn() && frame_limit) ++frames;
  }
  bench.machine().context().finish();
}

}  // namespace ks
