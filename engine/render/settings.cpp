#include "render/settings.hpp"

#include <array>
#include <cmath>

#include "core/names.hpp"
#include "interop/path.hpp"

namespace ks {
namespace {

struct BackendName {
  std::string_view name;
  BackendChoice choice;
};

// In the order of the enum.
constexpr std::array<BackendName, 3> backends{{{"auto", BackendChoice::automatic},
                                               {"cuda", BackendChoice::cuda},
                                               {"cpu", BackendChoice::cpu}}};

void require_range(std::string_view what, std::optional<long> value, long low, long high) {
  if (!value || (*value >= low && *value <= high)) return;
  fail_usage("{} must be {} to {}, not {}", what, low, high, *value);
}

}  // namespace

BackendChoice parse_backend(std::string_view name) {
  return find_named(backends, name, "back end").choice;
}

std::string_view to_string(BackendChoice backend) {
  return backends.at(static_cast<std::size_t>(backend)).name;
}

void validate(const Settings& settings) {
  if (settings.path != "auto") find_path(settings.path);
  require_range("the frames in flight", settings.in_flight, 1, max_in_flight);
  require_range("the pixels per thread", settings.shape.pixels_per_thread, 1,
                max_pixels_per_thread);
  require_range("the pitch", settings.pitch, 1, max_pitch);
  require_range("the device", settings.device.device, 0, 255);
  if (settings.shape.block) {
    require_range("the threads in a block", settings.shape.block->pixels(), 1, 1024);
  }
  if (!std::isfinite(static_cast<float>(settings.time))) {
    fail_usage("the time must be a finite number of seconds, not {}", settings.time);
  }
}

}  // namespace ks
