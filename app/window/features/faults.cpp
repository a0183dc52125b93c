// After a fault: the banner, keeping the kernel at fault paused, and finding its line.
#include "app/cli/settings_options.hpp"
#include "app/window/background_job.hpp"
#include "app/window/feature.hpp"
#include "core/log.hpp"
#include "fault/find_line.hpp"
#include "fault/watchdog.hpp"
#include "os/folders.hpp"
#include "timing/statistics.hpp"
#include "ui/fault_panel.hpp"

namespace ks {
namespace {

constexpr int max_replayed_frames = 200;
constexpr std::chrono::milliseconds quiet_between_logs(500);

class Faults final : public Feature {
 public:
  using Feature::Feature;

  void update() override {
    if (!bench.fault) return;
    if (announced_ != bench.fault->noticed) announce();
    if (bench.held() && !bench.paused) resume();  // the toolbar's button, or Space
    if (!search_.busy()) return;
    bench.wake();
    const std::optional<Diagnostic> place = search_.take();
    if (!place) return;
    bench.fault->place = place;
    log(LogLevel::error, to_string(*bench.fault->place));
    bench.tab = "Source";
  }

  void scene_changed(const Scene& before) override {
    if (!bench.fault) return;
    // Any change may be the cure, and the checks will tell.
    if (bench.fault->kind == Fault::Kind::caught) return resume();
    if (before.program == bench.scene().program) return;
    // Loaded again: it was saved, or is bound in another way.
    if (bench.held() && before.settings.kernel == bench.scene().settings.kernel) return resume();
    bench.hold(shows_culprit());
  }

  void draw_banners() override {
    if (!bench.fault || (closed_ && !bench.held())) return;
    const bool has_line_to_find = bench.fault->kind == Fault::Kind::device && !bench.fault->place &&
                                  !bench.scene().program->info().files.empty();
    const ui::FaultRequest request = ui::fault_banner({.fault = *bench.fault,
                                                       .held = bench.held(),
                                                       .offers_search = has_line_to_find,
                                                       .searching = search_.busy()});
    if (request.find_line) start_search();
    if (request.resume) resume();
    closed_ = closed_ || request.close;
  }

  void before_swap() override {
    // The first draws allocate, and ImGui takes a few to lay the banner out.
    if (++draws_ != 4) return;
    flight_record().window_is_back = true;
    if (!bench.fault || bench.fault->kind == Fault::Kind::caught) return;
    const std::chrono::duration<double, std::micro> away =
        std::chrono::steady_clock::now() - bench.fault->noticed;
    log(LogLevel::info, fmt::format("the window was back after {}", format_time(away.count())));
  }

  void draw_over_frame() override {
    if (!bench.held()) return;
    ui::held_notice(bench.viewport.mapping, bench.scene().program->info().name,
                    !bench.scene().program->info().files.empty());
  }

 private:
  [[nodiscard]] std::size_t shown() const {
    return fingerprint(bench.scene().program->info().source);
  }
  [[nodiscard]] bool shows_culprit() const { return shown() == bench.fault->fingerprint; }

  void announce() {
    // A control that is dragged through bad values is caught at each one.
    const auto last = std::exchange(announced_, bench.fault->noticed);
    if (!last || bench.fault->noticed - *last > quiet_between_logs) {
      log(LogLevel::error, bench.fault->explanation());
    }
    closed_ = false;
    search_.abandon();
    // With no kernel to blame, whichever runs next could bring the crash back.
    if (bench.fault->kind == Fault::Kind::elsewhere) bench.fault->fingerprint = shown();
    bench.hold(shows_culprit());
    if (bench.fault->place) bench.tab = "Source";
  }

  void resume() {
    search_.abandon();
    bench.hold(false);
    bench.fault.reset();
  }

  void start_search() {
    Settings settings = bench.scene().settings;
    settings.time = bench.fault->time;
    settings.path = bench.renderer().path().name;
    std::vector<std::string> command = to_arguments(settings);
    const int frames = std::min(bench.fault->frame + 1, max_replayed_frames);
    command.insert(command.begin(), {own_executable(), "render", "--no-supervisor", "--frames",
                                     std::to_string(frames)});
    search_.start([command, files = bench.scene().program->info().files](
                      const std::stop_token& cancel) mutable {
      const TemporaryFolder folder;
      command.insert(command.end(), {"-o", folder / "frame.npy"});
      return find_faulting_line(command, files, cancel);
    });
  }

  std::uint64_t draws_ = 0;
  std::optional<std::chrono::steady_clock::time_point> announced_;  // when it was noticed
  bool closed_ = false;
  BackgroundJob<Diagnostic> search_;
};

}  // namespace

std::unique_ptr<Feature> make_faults(Workbench& bench) {
  return std::make_unique<Faults>(bench);
}

}  // namespace ks
