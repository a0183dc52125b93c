#include "app/window/window.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <implot.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "core/error.hpp"
#include "gpu/cuda.hpp"
#include "ui/theme.hpp"

namespace ks {
namespace {

constexpr const char* system_x_locales = "/usr/share/X11/locale";
constexpr const char* headless_hint = "'kernelscope render', 'bench' and 'doctor' need no display";

std::string glfw_error() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "no reason given";
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// The desktop's scale, unless KERNELSCOPE_SCALE gives another.
float ui_scale(float desktop_scale) {
  const float chosen = std::strtof(variable("KERNELSCOPE_SCALE").c_str(), nullptr);
  return chosen >= 0.5F && chosen <= 4 ? chosen : std::max(desktop_scale, 0.5F);
}

Size first_size() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr) return {1280, 720};
  Size room;
  glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &room.width, &room.height);
  const float scale = ui_scale(ImGui_ImplGlfw_GetContentScaleForMonitor(monitor));
  return {std::min(static_cast<int>(1600 * scale), room.width),
          std::min(static_cast<int>(960 * scale), room.height)};
}

Window& owner(GLFWwindow* window) {
  return *static_cast<Window*>(glfwGetWindowUserPointer(window));
}

}  // namespace

Window::Window(const std::optional<WindowPlace>& place) {
  if (variable("DISPLAY").empty() && variable("WAYLAND_DISPLAY").empty()) {
    fail("cannot open a window: there is no display (DISPLAY and WAYLAND_DISPLAY are not set); {}",
         headless_hint);
  }
  if (variable("WAYLAND_DISPLAY").empty()) glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  // A bundled libX11 looks for its compose tables where it was built, and accents need them.
  if (std::error_code absent; std::filesystem::exists(system_x_locales, absent)) {
    setenv("XLOCALEDIR", system_x_locales, 0);
  }
  if (glfwInit() == GLFW_FALSE) fail("cannot open a window: {}; {}", glfw_error(), headless_hint);
  create(place);
  glfwMakeContextCurrent(window_);
  set_vsync(true);

  glfwSetWindowUserPointer(window_, this);
  glfwSetWindowRefreshCallback(window_, [](GLFWwindow* w) { owner(w).damaged_ = true; });
  glfwSetFramebufferSizeCallback(window_,
                                 [](GLFWwindow* w, int, int) { owner(w).damaged_ = true; });
  glfwSetDropCallback(window_, [](GLFWwindow* w, int count, const char** files) {
    owner(w).dropped_.insert(owner(w).dropped_.end(), files, files + count);
    owner(w).damaged_ = true;
  });
  start_ui();
}

void Window::create(const std::optional<WindowPlace>& place) {
  const Size size = place ? place->size : first_size();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "kernelscope");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "kernelscope");
  if (place) {
    glfwWindowHint(GLFW_POSITION_X, place->x);
    glfwWindowHint(GLFW_POSITION_Y, place->y);
    glfwWindowHint(GLFW_MAXIMIZED, place->maximized ? GLFW_TRUE : GLFW_FALSE);
  }
  // Only the draw-pixels path needs the compatibility profile.
  for (const int profile : {GLFW_OPENGL_COMPAT_PROFILE, GLFW_OPENGL_CORE_PROFILE}) {
    glfwWindowHint(GLFW_OPENGL_PROFILE, profile);
    window_ = glfwCreateWindow(size.width, size.height, "Kernelscope", nullptr, nullptr);
    if (window_ != nullptr) return;
  }
  const std::string reason = glfw_error();
  glfwTerminate();
  fail("cannot open a window with OpenGL 3.3: {}; {}", reason, headless_hint);
}

void Window::start_ui() {
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  // An error thrown from inside a panel leaves ImGui to close what the panel had open.
  ImGui::GetIO().ConfigErrorRecoveryEnableAssert = false;
  ImGui_ImplGlfw_InitForOpenGL(window_, true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  ui::load_fonts();
}

Window::~Window() {
  if (device_lost()) return;
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
#ifdef __SANITIZE_ADDRESS__
  // In place of the check at exit. Mesa's driver is unloaded next, and what only its globals point
  // to would count as leaked.
  __lsan_do_leak_check();
#endif
  glfwTerminate();
}

bool Window::wait_for_events(double seconds) {
  if (seconds > 0) {
    glfwWaitEventsTimeout(seconds);
  } else {
    glfwPollEvents();
  }
  return std::exchange(damaged_, false) || !ImGui::GetCurrentContext()->InputEventsQueue.empty();
}

std::vector<std::string> Window::take_dropped_files() {
  return std::exchange(dropped_, {});
}

void Window::begin_ui() {
  // It changes when the window moves to another monitor.
  if (const float scale = ui_scale(ImGui_ImplGlfw_GetContentScaleForWindow(window_));
      scale != scale_) {
    scale_ = scale;
    ui::apply_theme(scale);
  }
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  ImGui::NewFrame();
}

void Window::draw_ui() {
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::swap() {
  glfwSwapBuffers(window_);
}

bool Window::should_close() const {
  return glfwWindowShouldClose(window_) == GLFW_TRUE;
}

void Window::close() {
  glfwSetWindowShouldClose(window_, GLFW_TRUE);
}

bool Window::hidden() const {
  return glfwGetWindowAttrib(window_, GLFW_ICONIFIED) == GLFW_TRUE ||
         glfwGetWindowAttrib(window_, GLFW_VISIBLE) == GLFW_FALSE ||
         framebuffer_size().pixels() == 0;
}

Size Window::framebuffer_size() const {
  Size size;
  glfwGetFramebufferSize(window_, &size.width, &size.height);
  return size;
}

WindowPlace Window::place() const {
  WindowPlace place{.maximized = glfwGetWindowAttrib(window_, GLFW_MAXIMIZED) == GLFW_TRUE};
  glfwGetWindowPos(window_, &place.x, &place.y);
  glfwGetWindowSize(window_, &place.size.width, &place.size.height);
  return place;
}

void Window::set_vsync(bool on) {
  glfwSwapInterval(on ? 1 : 0);
  vsync_ = on;
}

void Window::set_title(const std::string& title) {
  glfwSetWindowTitle(window_, title.c_str());
}

}  // namespace ks
