#pragma once

#include <deque>
#include <string>

#include "core/log.hpp"

namespace ks::ui {

struct LogLine {
  LogLevel level = LogLevel::info;
  double seconds = 0;
  std::string text;
};

/// Returns whether the user asked to clear it.
bool log_panel(const std::deque<LogLine>& lines);

}  // namespace ks::ui
