#pragma once

#include <map>
#include <optional>
#include <string>

#include "app/window/scene_loader.hpp"
#include "app/window/window.hpp"
#include "fault/fault.hpp"
#include "render/frame_history.hpp"
#include "render/renderer.hpp"
#include "ui/panes.hpp"
#include "ui/timings_panel.hpp"
#include "ui/viewport.hpp"

namespace ks {

/// Copies the kernel, with the controls, options and launch shape that go with it.
void take_kernel(Settings& settings, const Settings& from);

/// What the window shows, and how the user has arranged it: the state that features work on.
class Workbench : Pinned {
 public:
  /// Settings that could not be loaded or run. The last good ones went on instead.
  struct Failure {
    Settings settings;
    std::string message;
    bool of_loading = false;  // the kernel did not compile, or the input could not be read
  };

  /// What the window opens in spite of. It throws for anything else that cannot be loaded.
  enum class Tolerance { nothing, broken_kernel, anything };

  Workbench(Window& window, const Settings& first, Tolerance tolerance);

  [[nodiscard]] Window& window() { return window_; }
  [[nodiscard]] Machine& machine() { return machine_; }
  [[nodiscard]] Renderer& renderer() { return renderer_; }
  [[nodiscard]] const Scene& scene() const { return renderer_.scene(); }
  [[nodiscard]] bool on_cuda() const { return machine_.cuda() != nullptr; }

  /// What the user has asked for. Change it freely: scene() follows between two frames, once
  /// what it names is loaded. If that fails, it is put back, and failure is set.
  Settings settings;
  std::optional<Failure> failure;
  /// Names a kernel file that was chosen, and has not compiled yet. Another runs meanwhile.
  std::optional<Settings> unloaded;
  /// The scene's settings, with that kernel in place of the one that stands in for it.
  [[nodiscard]] Settings intended() const;
  /// Asks for all of a workspace's settings. A missing input is left out, with a message.
  void request(Settings wanted);

  /// Sets `settings.kernel`, with the controls and options that it had when it was last chosen.
  void choose_kernel(const std::string& kernel);
  /// Files to open, between two frames. Each is offered to the features, and then to open().
  std::vector<std::string> files_to_open;
  /// An image becomes the input, and any other file the kernel.
  void open(const std::string& file);
  /// Reads the files again. Controls keep their values.
  void reload_kernel();
  void reload_input() { reload_input_ = true; }
  [[nodiscard]] bool loading() const { return loader_.busy(); }
  const std::chrono::system_clock::time_point started_at = std::chrono::system_clock::now();

  /// What ended the process before this one, or what the memory checks caught, until its kernel is
  /// fixed or resumed.
  std::optional<Fault> fault;
  /// While held, the window is paused, and nothing can launch the scene's kernel.
  void hold(bool on);
  [[nodiscard]] bool held() const { return paused_before_hold_.has_value(); }
  [[nodiscard]] bool paused_by_user() const { return paused_before_hold_.value_or(paused); }

  bool paused = false;
  double time = 0;  // the kernel's, in seconds
  /// Pauses, and goes one frame on.
  void step();
  void restart();
  /// Runs the kernel again for the same frame, even while paused.
  void render_again() { stale_ = true; }
  /// Keeps the panels drawing for a moment, even while paused.
  void wake();

  ui::View view;
  ui::Layout layout;
  bool follow_view = false;  // the frame's size is the pane's
  bool shows_hints = false;  // what to try, over the frame
  std::string tab;           // the open one; set it to open another
  ui::Viewport viewport;     // as it was last drawn
  FrameHistory history;
  ui::TimingSummary summary;  // of `history`; without stages until a frame has been timed

  /// Logs a message, and shows it over the frame for a few seconds.
  void notify(const std::string& message);
  /// Logs an error, and shows it in a banner until that is closed.
  void report(const std::string& message);
  std::string error;

  // The rest is for the frame loop.

  /// Brings the scene up to date with `settings`. Returns whether it changed.
  bool apply_settings();
  /// The frame to make now, `seconds` after the last; nothing while paused.
  std::optional<FrameRequest> next_frame(double seconds);
  /// After an error, the last good settings are back in place.
  void render(const FrameRequest& request);
  [[nodiscard]] bool awake() const;
  [[nodiscard]] std::string_view notice() const;

 private:
  Scene load_first_kernel();
  void start_with_what_works(Scene first);
  void load_what_is_named();
  void fit_to_new_program(Scene& next);
  void drop_unfit_pitch(Scene& next);
  void adopt(Scene next);
  bool render_unless_caught(const FrameRequest& request);
  void give_up(Settings wanted, const std::exception& cause);

  Window& window_;
  Tolerance tolerance_;
  Machine machine_;
  Renderer renderer_;
  SceneLoader loader_;
  Scene last_rendered_;
  std::map<std::string, Settings> by_kernel_;
  FrameRequest pointer_;  // its mouse fields last from frame to frame
  std::optional<bool> paused_before_hold_;
  bool keeps_format_ = false;  // it was chosen for the kernel that is about to load
  bool reload_kernel_ = false;
  bool reload_input_ = false;
  bool forget_kernel_ = false;  // a reload has begun, and not ended
  bool forget_input_ = false;
  bool has_freed_much_ = false;
  bool stale_ = true;
  bool stepping_ = false;
  double awake_until_us_ = 0;
  std::string notice_;
  double notice_until_us_ = 0;
};

}  // namespace ks
