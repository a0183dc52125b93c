#pragma once

#include <span>
#include <string>

namespace ks {

struct ChartRow {
  std::string name;
  double small_us = 0;  // a frame, drawn to 256x144
  double full_us = 0;   // drawn at full size
};

/// Two bar charts side by side, one for each size drawn to.
std::string chart_svg(std::span<const ChartRow> rows, const std::string& card);

}  // namespace ks
