// Where OpenGL runs, and whether CUDA can share memory with it.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "doctor/rules.hpp"

namespace ks {
namespace {

bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

bool is_software(const GlFacts& gl) {
  constexpr std::array names{"llvmpipe", "softpipe", "swrast", "Software Rasterizer"};
  return std::ranges::any_of(names, [&](const char* name) { return contains(gl.renderer, name); });
}

/// Variables are only advised when they were seen to work.
std::string advice(const GlFacts& retry, const char* otherwise) {
  if (!retry.shares_memory()) return otherwise;
  return fmt::format("Run with {} (interop worked in a probe with that setting).",
                     assignments(retry.tried_with));
}

std::string card_name(const Facts& facts, int index) {
  const auto& cards = facts.cuda.cards;
  return fmt::format("CUDA device {}{}", index,
                     index < std::ssize(cards) ? " (" + cards[index].name + ")" : "");
}

class GlRules {
 public:
  GlRules(const Facts& facts, std::vector<Finding>& findings)
      : facts_(facts), findings_(findings), has_cuda_(facts.cuda.start.passed()) {}

  void apply() {
    const bool without_interop = !facts_.window.shares_memory() && !facts_.headless.shares_memory();
    if (is_wsl(facts_) && without_interop) {
      add("wsl", Blocks::both,
          "This is WSL2, where OpenGL goes through Direct3D 12 and CUDA-OpenGL interop is not "
          "supported.",
          "Use --path host, which copies frames through host memory.");
      check_display();
      return;
    }
    check_headless();
    if (check_display()) check_window();
  }

 private:
  void add(const char* id, Blocks blocks, std::string message, std::string fix,
           Severity severity = Severity::error) {
    // The window and the headless context often share a fault.
    const auto same = std::ranges::find(findings_, id, &Finding::id);
    if (same != findings_.end()) {
      same->blocks = Blocks::both;
    } else {
      findings_.push_back({id, severity, blocks, std::move(message), std::move(fix)});
    }
  }

  void check_headless() {
    const GlFacts& gl = facts_.headless;
    if (gl.context.died()) {
      add("gl-crash", Blocks::headless,
          fmt::format("Starting OpenGL through EGL did not finish: {}.", gl.context.detail),
          "Reinstall the graphics driver.");
    } else if (gl.is_nvidia()) {
      if (has_cuda_) check_sharing(gl, Blocks::headless);
    } else if (has_cuda_ && gl.context.status != Outcome::Status::not_run) {
      explain_missing_nvidia_egl();
    } else if (gl.context.went_wrong()) {
      add("no-opengl", Blocks::headless,
          "No EGL driver offers OpenGL 3.3, so the headless commands cannot run.",
          "Install the NVIDIA driver's graphics libraries (libEGL_nvidia), or Mesa "
          "(libegl-mesa0).");
    } else if (is_software(gl)) {
      add_software(gl, Blocks::headless);
    }
  }

  void explain_missing_nvidia_egl() {
    const SystemFacts& system = facts_.system;
    const auto is_mig = [](const CardFacts& card) { return contains(card.name, " MIG "); };
    if (std::ranges::any_of(facts_.cuda.cards, is_mig)) {
      add("mig", Blocks::both, "The CUDA device is a MIG instance, and those have no graphics.",
          "Use --path host, or a card that is not partitioned.");
      return;
    }
    const bool redirected = system.environment.contains("__EGL_VENDOR_LIBRARY_FILENAMES") ||
                            system.environment.contains("__EGL_VENDOR_LIBRARY_DIRS");
    const char* cause = "NVIDIA's EGL lists no device for the card";
    if (redirected) cause = "an __EGL_VENDOR_LIBRARY variable leads EGL past NVIDIA's vendor file";
    if (system.nvidia_egl_vendor_file.empty()) cause = "no EGL vendor file names libEGL_nvidia";
    if (!facts_.headless.nvidia_egl_library) {
      cause = "libEGL_nvidia is missing, as in a compute-only driver";
    }
    const GlFacts& gl = facts_.headless;
    add("no-nvidia-egl", Blocks::headless,
        fmt::format("CUDA works, but {}: {}.",
                    gl.context.passed() ? "headless OpenGL runs on " + gl.renderer
                                        : "there is no headless OpenGL",
                    cause),
        advice(facts_.headless_retry,
               system.container
                   ? "Start the container with the driver's graphics parts: 'graphics' must be "
                     "among its NVIDIA_DRIVER_CAPABILITIES, and the image needs libglvnd."
                   : "Install the driver's graphics parts: libEGL_nvidia, and its vendor file in "
                     "/usr/share/glvnd/egl_vendor.d."));
  }

  /// Whether there is a local display with an OpenGL context.
  bool check_display() {
    constexpr const char* headless = "render, bench, tune and profile need no display.";
    const Outcome& context = facts_.window.context;
    if (facts_.system.display == DisplayKind::none) {
      add("no-display", Blocks::nothing,
          "There is no display (DISPLAY and WAYLAND_DISPLAY are not set), so no window can open.",
          fmt::format("Use the headless commands: {}", headless), Severity::info);
    } else if (facts_.system.display == DisplayKind::remote_x11 && !facts_.window.shares_memory() &&
               !facts_.system.virtualgl) {
      add("remote-display", Blocks::window,
          "DISPLAY leads over the network, as with ssh -X. A window there has no modern OpenGL on "
          "this machine's card.",
          fmt::format("Use the headless commands: {}", headless), Severity::warning);
    } else if (context.went_wrong()) {
      add("no-window", Blocks::window,
          fmt::format("A display is named, but no OpenGL 3.3 window opens on it: {}.",
                      context.detail),
          advice(facts_.window_retry,
                 "Check that the display is running and that its driver has OpenGL 3.3, or use "
                 "the headless commands."),
          Severity::warning);
    } else {
      return context.passed();
    }
    return false;
  }

  void check_window() {
    const GlFacts& gl = facts_.window;
    if (is_software(gl)) {
      add_software(gl, Blocks::window);
    } else if (!has_cuda_ || (gl.shares_memory() && !gl.is_nvidia())) {
      return;
    } else if (facts_.system.virtualgl && !gl.shares_memory()) {
      add("virtualgl", Blocks::window,
          "The window runs under VirtualGL. Its OpenGL vendor looks right, but CUDA cannot "
          "register its buffers (often \"unknown error\", 999).",
          "Use --path host in the window, or the headless commands without vglrun.");
    } else if (gl.is_nvidia()) {
      check_sharing(gl, Blocks::window);
    } else {
      add("gl-on-other-gpu", Blocks::window,
          fmt::format("The window's OpenGL runs on {}, not on the NVIDIA card. CUDA cannot share "
                      "memory with another maker's GPU.",
                      gl.renderer),
          advice(facts_.window_retry,
                 "Plug the monitor into the NVIDIA card, or make that card the primary one in the "
                 "firmware or the driver's settings. Use --path host meanwhile."));
    }
  }

  void add_software(const GlFacts& gl, Blocks blocks) {
    add("software-gl", blocks,
        fmt::format("OpenGL is drawn in software, by {}, as under VNC, a remote desktop or with "
                    "no graphics driver. CUDA cannot share memory with it.",
                    gl.renderer),
        advice(facts_.window_retry,
               facts_.headless.shares_memory()
                   ? "The headless commands reach the card through EGL. For a window, use a "
                     "display that NVIDIA's driver draws, or --path host."
                   : "Use NVIDIA's OpenGL, on a display or through headless EGL. The host path "
                     "works without it."),
        has_cuda_ ? Severity::error : Severity::warning);
  }

  /// For an NVIDIA context, with CUDA running.
  void check_sharing(const GlFacts& gl, Blocks blocks) {
    const Outcome& buffer = gl.register_buffer;
    const bool of_buffer = buffer.died() || (buffer.went_wrong() && !gl.register_image.died());
    const Outcome& registration = of_buffer ? buffer : gl.register_image;
    const char* object = of_buffer ? "buffer" : "texture";
    const int wanted = facts_.cuda.asked_device.value_or(0);
    if (registration.died()) {
      add("registration-crash", blocks,
          fmt::format("Registering a 1920x1080 OpenGL {} with CUDA did not finish: {}. The probe "
                      "checks every call and keeps nothing large on the stack, so the driver is "
                      "at fault.",
                      object, registration.detail),
          "Install another driver version. Use --path host meanwhile.");
    } else if (!gl.cuda_device && !gl.shares_memory() && !hides_no_card()) {
      add("different-gpus", blocks,
          fmt::format("OpenGL runs on {}, which is not among the cards that CUDA sees.",
                      gl.renderer),
          "Let CUDA_VISIBLE_DEVICES include that card. Headless, pick the EGL device by its CUDA "
          "device (EGL_CUDA_DEVICE_NV).");
    } else if (gl.cuda_device && *gl.cuda_device != wanted) {
      const bool asked = facts_.cuda.asked_device.has_value();
      add("different-gpus", asked ? blocks : Blocks::nothing,
          fmt::format("OpenGL runs on {}, and {} is {}.", card_name(facts_, *gl.cuda_device),
                      asked ? "the device asked for" : "CUDA's default", card_name(facts_, wanted)),
          "Without --device, Kernelscope follows OpenGL. In a program of your own, give "
          "cudaSetDevice what cudaGLGetDevices returns.",
          asked ? Severity::error : Severity::info);
    } else if (registration.went_wrong()) {
      add("registration-failed", blocks,
          fmt::format("OpenGL is NVIDIA's, but CUDA cannot register its {}: {}.", object,
                      registration.detail),
          registration.cuda_error == cudaErrorInitializationError
              ? "The probe made its context current and chose OpenGL's device first, so the order "
                "is not the cause: reinstall the driver, so that its CUDA and OpenGL parts match."
              : "A layer between OpenGL and the driver, such as VirtualGL, does this, as do CUDA "
                "and OpenGL libraries from different driver versions. Use --path host meanwhile.");
    }
  }

  /// With one card and no list of visible ones, OpenGL cannot be on a card that CUDA lacks.
  [[nodiscard]] bool hides_no_card() const {
    return !facts_.system.environment.contains("CUDA_VISIBLE_DEVICES") &&
           facts_.system.nvidia_pci_cards <= std::ssize(facts_.cuda.cards);
  }

  const Facts& facts_;
  std::vector<Finding>& findings_;
  bool has_cuda_;
};

}  // namespace

void add_gl_findings(const Facts& facts, std::vector<Finding>& findings) {
  GlRules(facts, findings).apply();
}

}  // namespace ks
