// Keeps the scene in step with the settings, and falls back on what works when they do not.
#include "app/window/workbench.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "fault/bad_access.hpp"
#include "os/heap.hpp"
#include "program/catalogue.hpp"

namespace ks {
namespace {

bool loads_the_same(const Settings& a, const Settings& b) {
  return a.kernel == b.kernel && a.kernel_options == b.kernel_options && a.input == b.input;
}

bool is_missing(const std::string& file) {
  std::error_code unknown;
  return !std::filesystem::exists(file, unknown);
}

bool is_valid(const FrameSpec& frame, const GlInfo& gl) {
  try {
    require_valid(frame, gl);
    return true;
  } catch (const Error&) {
    return false;
  }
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

void Workbench::fit_to_new_program(Scene& next) {
  const ProgramInfo& program = next.program->info();
  next.settings.controls = keep_valid(program.schema, settings.controls);
  if (!keeps_format_ && program.default_format != scene().program->info().default_format) {
    next.settings.format.reset();
  }
  if (settings.path == "auto") return;
  if (const auto reason = why_unfit(program, find_path(settings.path))) {
    notify(fmt::format("Left the {} path: {}.", settings.path, *reason));
    next.settings.path = "auto";
  }
}

void Workbench::drop_unfit_pitch(Scene& next) {
  const GlInfo& gl = machine_.context().gl();
  if (!next.settings.pitch || is_valid(next.spec(), gl)) return;
  const int pitch = *std::exchange(next.settings.pitch, std::nullopt);
  require_valid(next.spec(), gl);  // or the pitch was not at fault
  notify(fmt::format("Dropped the pitch of {} bytes, which no longer fits.", pitch));
}

void Workbench::adopt(Scene next) {
  next.settings = settings;
  const bool new_program = next.program != scene().program;
  const bool new_input = next.input != scene().input;
  if (new_program) fit_to_new_program(next);
  drop_unfit_pitch(next);
  validate(next.settings);
  const std::string_view old_path = renderer_.path().name;
  const FrameSpec old_spec = renderer_.spec();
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
    has_freed_much_ = true;
    history.start_over(new_program ? scene().program->info().name
                       : new_path  ? std::string(renderer_.path().name)
                                   : "");
  }
  stale_ = true;
  wake();
}

void Workbench::load_what_is_named() {
  const bool reloading = reload_kernel_ || reload_input_;
  if (loader_.busy()) {
    if (reloading || !loads_the_same(loader_.settings(), settings)) loader_.cancel();
    return;
  }
  forget_kernel_ = std::exchange(reload_kernel_, false) || forget_kernel_;
  forget_input_ = std::exchange(reload_input_, false) || forget_input_;
  if (!forget_kernel_ && !forget_input_ && loads_the_same(scene().settings, settings)) return;
  Scene loaded = scene();
  if (forget_kernel_) loaded.program.reset();
  if (forget_input_) loaded.input.reset();
  loader_.start(settings, machine_.cuda(), loaded);
}

bool Workbench::apply_settings() {
  if (follow_view && viewport.mapping.pane.pixels() > 0) settings.size = viewport.mapping.pane;
  bool of_loading = true;
  try {
    load_what_is_named();
    if (std::optional<Scene> loaded = loader_.take()) {
      forget_kernel_ = forget_input_ = false;
      adopt(std::move(*loaded));
      return true;
    }
    of_loading = false;
    if (!loads_the_same(scene().settings, settings) || settings == scene().settings) return false;
    adopt(scene());
    return true;
  } catch (const std::exception& cause) {
    if (of_loading) forget_kernel_ = forget_input_ = false;
    if (settings.kernel != scene().settings.kernel && is_kernel_file(settings.kernel)) {
      unloaded = settings;
    }
    keeps_format_ = false;
    give_up(settings, cause);
    failure->of_loading = of_loading;
    return false;
  }
}

bool Workbench::render_unless_caught(const FrameRequest& request) {
  try {
    renderer_.render(request);
    return true;
  } catch (const BadAccess& caught) {
    if (tolerance_ == Tolerance::nothing) throw;
    machine_.clock().discard();  // a frame without its kernel would pass for a fast one
    fault = caught.fault();
    hold(true);
    return false;
  }
}

void Workbench::render(const FrameRequest& request) {
  try {
    if (!render_unless_caught(request)) return;
    if (last_rendered_.program != scene().program || last_rendered_.settings != scene().settings ||
        last_rendered_.input != scene().input) {
      last_rendered_ = scene();
    }
    // Only now has the last scene gone.
    if (std::exchange(has_freed_much_, false)) give_back_free_memory();
  } catch (const std::exception& cause) {
    const bool is_final =
        !last_rendered_.program || dynamic_cast<const BadAccess*>(&cause) != nullptr;
    if (device_lost() || (is_final && tolerance_ == Tolerance::nothing)) throw;
    machine_.clock().discard();
    const Settings wanted = scene().settings;
    if (!last_rendered_.program ||
        (wanted == last_rendered_.settings && scene().program == last_rendered_.program)) {
      paused = true;  // there is nothing to go back to
    } else {
      renderer_.configure(last_rendered_);
      render_unless_caught(request);
    }
    give_up(wanted, cause);
  }
}

}  // namespace ks
