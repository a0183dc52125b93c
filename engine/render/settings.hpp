#pragma once

#include <nlohmann/json_fwd.hpp>

#include <optional>
#include <string>

#include "program/kernel_options.hpp"
#include "program/program.hpp"

namespace ks {

/// Everything that decides a frame. The window, the commands and the tests all run from one.
struct Settings {
  std::string kernel = "gradient";  // a name, or a file
  KernelOptions kernel_options;
  ControlTexts controls;
  LaunchShape shape;
  std::string input;  // an image file

  std::string path = "auto";
  std::optional<Format> format;  // by default the kernel's, else rgba8
  std::optional<Size> size;      // by default the kernel's, else the input's, else 1920x1080
  std::optional<int> pitch;      // bytes
  int in_flight = 3;
  bool flip_y = false;
  double time = 0;
  DeviceChoice device;

  bool operator==(const Settings&) const = default;
};

inline constexpr int max_pixels_per_thread = 64;

BackendChoice parse_backend(std::string_view name);
std::string_view to_string(BackendChoice backend);

/// Throws a usage error for what is wrong on any machine, such as an unknown path.
void validate(const Settings& settings);

void to_json(nlohmann::ordered_json& json, const Settings& settings);
/// A missing field keeps its default. A field of the wrong kind is an error.
void from_json(const nlohmann::ordered_json& json, Settings& settings);

}  // namespace ks
