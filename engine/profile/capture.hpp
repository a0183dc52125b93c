// The frames that are profiled: the same loop under Nsight and for a trace.
#pragma once

#include <string>

#include "render/settings.hpp"

namespace ks {

inline constexpr int max_captured_frames = 10'000;

struct Capture {
  int frames = 1;
  int warm_up = 20;  // frames that run first, unrecorded
};

/// Runs the frames between cudaProfilerStart and cudaProfilerStop. It needs CUDA.
void capture_for_nsight(const Settings& settings, const Capture& capture);

/// Runs the frames with the stage clocks on, on either back end, and returns a Chrome trace.
std::string capture_trace(const Settings& settings, const Capture& capture);

}  // namespace ks
