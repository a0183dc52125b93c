#pragma once

#include <string>
#include <string_view>

#include "core/handle.hpp"

namespace ks {

/// Writes a report to the file `destination`, atomically, or to standard output for "-".
void write_report(const std::string& destination, std::string_view text);

/// Fails now, not after long work, where write_report would. An empty destination passes.
void require_report_writable(const std::string& destination);

/// Progress on standard error: a bar on a terminal, and otherwise a line for each new label.
class ProgressBar : Pinned {
 public:
  ProgressBar();
  ~ProgressBar();

  void show(double fraction, const std::string& label);
  /// Removes the bar, so that a line can be printed in its place.
  void clear();

 private:
  bool on_terminal_;
  std::string shown_;
};

}  // namespace ks
