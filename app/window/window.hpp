#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/handle.hpp"
#include "core/size.hpp"

struct GLFWwindow;

namespace ks {

/// A window's place on the desktop.
struct WindowPlace {
  int x = 0;
  int y = 0;
  Size size;
  bool maximized = false;
  bool operator==(const WindowPlace&) const = default;
};

/// The desktop window, its GL context (current on the calling thread), and Dear ImGui in it.
class Window : Pinned {
 public:
  /// Throws the cause where there is no display, or no OpenGL 3.3 on it.
  explicit Window(const std::optional<WindowPlace>& place = {});
  ~Window();

  /// Handles events, waiting up to `seconds` for one. Returns whether any calls for a redraw.
  bool wait_for_events(double seconds);
  /// Files that were dropped on the window since the last call.
  std::vector<std::string> take_dropped_files();

  void begin_ui();
  void draw_ui();
  void swap();

  [[nodiscard]] bool should_close() const;
  void close();
  /// Minimised, unmapped or of no size.
  [[nodiscard]] bool hidden() const;
  [[nodiscard]] Size framebuffer_size() const;
  [[nodiscard]] WindowPlace place() const;
  [[nodiscard]] bool vsync() const { return vsync_; }
  void set_vsync(bool on);
  void set_title(const std::string& title);

 private:
  void create(const std::optional<WindowPlace>& place);
  void start_ui();

  GLFWwindow* window_ = nullptr;
  bool vsync_ = true;
  bool damaged_ = true;
  float scale_ = 0;
  std::vector<std::string> dropped_;
};

}  // namespace ks
