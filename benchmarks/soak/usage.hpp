#pragma once

#include <optional>

namespace ks::soak {

/// What the window's process holds at one moment.
struct Usage {
  double seconds = 0;  // since the soak began
  double host_mb = 0;  // resident
  double descriptors = 0;
  double threads = 0;
  double gpu_mb = 0;  // in use on the whole card, so nothing else should run on it
};

Usage usage_of(int pid, std::optional<int> cuda_device);

}  // namespace ks::soak
