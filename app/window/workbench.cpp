// What the user asks for: a kernel, a file, the next frame. workbench_scene.cpp makes it so.
#include "app/window/workbench.hpp"

#include "core/log.hpp"
#include "fault/watchdog.hpp"
#include "image/image_file.hpp"

namespace ks {
namespace {

constexpr double step_seconds = 1.0 / 60;

}  // namespace

void take_kernel(Settings& settings, const Settings& from) {
  settings.kernel = from.kernel;
  settings.controls = from.controls;
  settings.kernel_options = from.kernel_options;
  settings.shape = from.shape;
}

Settings Workbench::intended() const {
  Settings all = scene().settings;
  if (unloaded) take_kernel(all, *unloaded);
  return all;
}

void Workbench::reload_kernel() {
  if (unloaded) {
    take_kernel(settings, *unloaded);
    keeps_format_ = true;
  }
  reload_kernel_ = true;
}

void Workbench::hold(bool on) {
  bar_program(on ? scene().program.get() : nullptr);
  if (on == held()) return;
  const bool was_paused = paused_by_user();
  paused_before_hold_ = on ? std::optional(was_paused) : std::nullopt;
  paused = on || was_paused;
  stale_ = true;
  wake();
}

void Workbench::choose_kernel(const std::string& kernel) {
  if (unloaded) by_kernel_[unloaded->kernel] = *unloaded;
  unloaded.reset();
  by_kernel_[settings.kernel] = settings;
  take_kernel(settings, by_kernel_[kernel]);
  settings.kernel = kernel;
}

void Workbench::open(const std::string& file) {
  const std::string path = std::filesystem::absolute(file).lexically_normal();
  if (!is_image_file(path)) {
    choose_kernel(path);
    reload_kernel();
    return;
  }
  settings.input = path;
  reload_input();
  if (scene().program->info().reads_input && settings.kernel != "image") return;
  choose_kernel("image");
  settings.size.reset();
  follow_view = false;
  view.fit = true;
}

void Workbench::step() {
  paused = true;
  stepping_ = true;
}

void Workbench::restart() {
  renderer_.restart();
  time = settings.time;
  stale_ = true;
}

void Workbench::wake() {
  awake_until_us_ = cpu_now_us() + 1e6;  // long enough for a tooltip to appear
}

bool Workbench::awake() const {
  return loading() || cpu_now_us() < awake_until_us_;
}

void Workbench::notify(const std::string& message) {
  log(LogLevel::info, message);
  notice_ = message;
  notice_until_us_ = cpu_now_us() + 4e6;
  wake();
}

std::string_view Workbench::notice() const {
  return cpu_now_us() < notice_until_us_ ? std::string_view(notice_) : "";
}

void Workbench::report(const std::string& message) {
  if (message != error) log(LogLevel::error, message);
  error = message;
  wake();
}

std::optional<FrameRequest> Workbench::next_frame(double seconds) {
  // The kernel's mouse moves only while the button is held, so that pointing changes nothing.
  if (viewport.right_button || pointer_.mouse_down) stale_ = true;
  pointer_.mouse_down = viewport.right_button;
  if (viewport.right_button) {
    const double y =
        settings.flip_y ? viewport.mapping.frame.height - viewport.hovered->y : viewport.hovered->y;
    pointer_.mouse = {static_cast<float>(viewport.hovered->x), static_cast<float>(y)};
  }
  const bool advance = std::exchange(stepping_, false) || !paused;
  if (held()) return std::nullopt;
  if (!std::exchange(stale_, false) && !advance) return std::nullopt;
  if (advance && renderer_.frames() > 0) time += paused ? step_seconds : seconds;
  return FrameRequest{time, pointer_.mouse, pointer_.mouse_down, !advance};
}

}  // namespace ks
