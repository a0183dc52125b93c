#pragma once

#include "bench/tuner.hpp"
#include "ui/compare_panel.hpp"

namespace ks::ui {

struct TuneRequest {
  bool start = false;
  bool cancel = false;
  std::optional<LaunchShape> use;
};

/// `report` may be null, or still filling. `in_use` is the shape that the window runs with.
TuneRequest tune_panel(const TuneReport* report, const LaunchShape& in_use,
                       const std::optional<Progress>& progress,
                       const std::optional<std::string>& why_not);

/// "32x8, 4 a thread", or "the default".
std::string describe(const LaunchShape& shape);

}  // namespace ks::ui
