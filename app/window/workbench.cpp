#include "app/window/workbench.hpp"

#include "core/error.hpp"
#include "core/log.hpp"
#include "fault/watchdog.hpp"
#include "image/image_file.hpp"
#include "program/catalogue.hpp"

namespace ks {
namespace {

constexpr double step_seconds = 1.0 / 60;

bool loads_the_same(const Settings& a, const Settings& b) {
  return a.kernel == b.kernel && a.kernel_options == b.kernel_options && a.input == b.input;
}

void take_kernel(Settings& settings, const Settings& from) {
  settings.kernel = from.kernel;
  settings.controls = from.controls;
  settings.kernel_options = from.kernel_options;
  settings.shape = from.shape;
}

bool is_missing(const std::string& file) {
  std::error_code unknown;
  return !std::filesystem::exists(file, unknown);
}

}  // namespace

Workbench::Workbench(Window& window, const Settings& first, Tolerance tolerance)
    : settings(first),
      time(first.time),
      window_(window),
      tolerance_(tolerance),
      machine_(first.device),
      renderer_(machine_) {
  Scene loaded = load_first_kernel();
  if (tolerance == Tolerance::anything) {
    start_with_what_works(std::move(loaded));
  } else {
    renderer_.configure(load_scene(settings, machine_.cuda(), loaded));
  }
  for (const PathInfo& path : all_paths()) machine_.why_unavailable(path);
}

Scene Workbench::load_first_kernel() {
  try {
    return {settings, load_program(settings.kernel, settings.kernel_options, machine_.cuda())};
  } catch (const Error& cause) {
    const bool is_file = is_kernel_file(settings.kernel);
    const bool can_be_fixed = is_file && !is_missing(settings.kernel);
    if (tolerance_ < (can_be_fixed ? Tolerance::broken_kernel : Tolerance::anything)) throw;
    log(LogLevel::error, cause.what());
    failure = {settings, cause.what(), true};
    if (is_file) unloaded = settings;
  }
  take_kernel(settings, {});
  return {settings, load_program(settings.kernel, {}, machine_.cuda())};
}

void Workbench::start_with_what_works(Scene first) {
  settings.controls = keep_valid(first.program->info().schema, settings.controls);
  try {
    first = load_scene(settings, machine_.cuda(), first);
  } catch (const Error& cause) {
    report(fmt::format("The workspace's input is left out: {}", cause.what()));
    settings.input.clear();
    first = load_scene(settings, machine_.cuda(), first);
  }
  const auto works = [&] {
    try {
      first.settings = settings;
      renderer_.configure(first);
      return true;
    } catch (const Error& cause) {
      report(fmt::format("Not all of the workspace is restored: {}", cause.what()));
      return false;
    }
  };
  if (works()) return;
  settings.path = "auto";
  if (works()) return;
  settings = {.device = settings.device};
  take_kernel(settings, first.settings);
  if (works()) return;
  take_kernel(settings, {});
  renderer_.configure(settings);
}

Settings Workbench::intended() const {
  Settings all = scene().settings;
  if (unloaded) take_kernel(all, *unloaded);
  return all;
}

void Workbench::request(Settings wanted) {
  if (!wanted.input.empty() && is_missing(wanted.input)) {
    report(fmt::format("The workspace's input is left out: '{}' is missing", wanted.input));
    wanted.input.clear();
  }
  if (wanted.path != "auto") {
    if (const auto& reason = machine_.why_unavailable(find_path(wanted.path))) {
      notify(fmt::format("Left the {} path: {}.", wanted.path, *reason));
      wanted.path = "auto";
    }
  }
  wanted.device = settings.device;  // it is chosen once, with the window
  choose_kernel(wanted.kernel);
  settings = std::move(wanted);
  time = settings.time;
  keeps_format_ = true;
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

void Workbench::give_up(Settings wanted, const std::exception& cause) {
  if (device_lost()) throw;
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&cause) != nullptr;
  failure = {std::move(wanted),
             out_of_memory ? "out of memory; try a smaller size or format" : cause.what()};
  log(LogLevel::error, failure->message);
  if (settings.size != scene().settings.size) follow_view = false;
  settings = scene().settings;
  wake();
}

bool Workbench::adopt(Scene next) {
  next.settings = settings;
  const ProgramInfo& program = next.program->info();
  const bool new_program = next.program != scene().program;
  if (new_program) {
    next.settings.controls = keep_valid(program.schema, settings.controls);
    if (!keeps_format_ && program.default_format != scene().program->info().default_format)
      next.settings.format.reset();
    if (const auto reason =
            settings.path == "auto" ? std::nullopt : why_unfit(program, find_path(settings.path))) {
      notify(fmt::format("Left the {} path: {}.", settings.path, *reason));
      next.settings.path = "auto";
    }
  }
  if (const FrameSpec frame = next.spec();
      frame.pitch < frame.row_bytes() ||
      frame.pitch % format_info(frame.format).pixel_bytes() != 0) {
    notify(fmt::format("Dropped the pitch of {} bytes, which no longer fits.", frame.pitch));
    next.settings.pitch.reset();
  }
  validate(next.settings);
  const std::string_view old_path = renderer_.path().name;
  const FrameSpec old_spec = renderer_.spec();
  const bool new_input = next.input != scene().input;
  renderer_.configure(std::move(next));
  settings = scene().settings;
  keeps_format_ = false;
  if (new_program) unloaded.reset();

  // A failure to load stands until another load works; any other, until any change does.
  if (failure && (new_program || new_input || !failure->of_loading)) failure.reset();
  const bool new_path = renderer_.path().name != old_path;
  if (new_program || new_path || renderer_.spec() != old_spec) {
    machine_.clock().discard();
    summary.stages.clear();
    history.start_over(new_program ? program.name
                       : new_path  ? std::string(renderer_.path().name)
                                   : "");
  }
  stale_ = true;
  wake();
  return true;
}

bool Workbench::apply_settings() {
  if (follow_view && viewport.mapping.pane.pixels() > 0) settings.size = viewport.mapping.pane;
  bool of_loading = true;
  try {
    const bool reloading = reload_kernel_ || reload_input_;
    if (loader_.busy() && (reloading || !loads_the_same(loader_.settings(), settings)))
      loader_.cancel();
    if (!loader_.busy() && (reloading || forget_kernel_ || forget_input_ ||
                            !loads_the_same(scene().settings, settings))) {
      Scene loaded = scene();
      forget_kernel_ = std::exchange(reload_kernel_, false) || forget_kernel_;
      forget_input_ = std::exchange(reload_input_, false) || forget_input_;
      if (forget_kernel_) loaded.program.reset();
      if (forget_input_) loaded.input.reset();
      loader_.start(settings, machine_.cuda(), loaded);
    }
    if (std::optional<Scene> loaded = loader_.take()) {
      forget_kernel_ = forget_input_ = false;
      return adopt(std::move(*loaded));
    }
    of_loading = false;
    return loads_the_same(scene().settings, settings) && settings != scene().settings &&
           adopt(scene());
  } catch (const std::exception& cause) {
    if (of_loading) forget_kernel_ = forget_input_ = false;
    if (settings.kernel != scene().settings.kernel && is_kernel_file(settings.kernel))
      unloaded = settings;
    keeps_format_ = false;
    give_up(settings, cause);
    failure->of_loading = of_loading;
    return false;
  }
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

void Workbench::render(const FrameRequest& request) {
  try {
    renderer_.render(request);
    if (last_rendered_.program != scene().program || last_rendered_.settings != scene().settings ||
        last_rendered_.input != scene().input) {
      last_rendered_ = scene();
    }
  } catch (const std::exception& cause) {
    if (device_lost() || (!last_rendered_.program && tolerance_ == Tolerance::nothing)) throw;
    const Settings wanted = scene().settings;
    if (!last_rendered_.program ||
        (wanted == last_rendered_.settings && scene().program == last_rendered_.program)) {
      paused = true;  // there is nothing to go back to
    } else {
      renderer_.configure(last_rendered_);
      renderer_.render(request);
    }
    give_up(wanted, cause);
  }
}

}  // namespace ks
