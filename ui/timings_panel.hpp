#pragma once

#include <string>
#include <vector>

#include "render/frame_history.hpp"

namespace ks::ui {

/// Figures that are worked out a few times a second, so that they can be read.
struct TimingSummary {
  std::vector<StageFigures> stages;
  std::vector<PassFigures> passes;
  Percentiles frame_us;
  FrameTiming sample;  // a recent frame of typical length
  std::string verdict;
  double kernel_gb_per_s = 0;
  double limit_gb_per_s = 0;  // 0 where it is not known
};

/// What the history and the lanes show.
struct TimingsView {
  bool gpu = true;          // the history plots the GPU's side, not the CPU's
  bool everything = false;  // also the wait, the panels and the swap, which can dwarf the path
};

void timings_panel(const TimingSummary& summary, const FrameHistory& history, bool on_cuda,
                   bool vsync, TimingsView& view);

}  // namespace ks::ui
