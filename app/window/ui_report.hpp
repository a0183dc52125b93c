#pragma once

#include <string>

#include "app/window/workbench.hpp"
#include "ui/landmarks.hpp"

namespace ks {

/// Keeps the file that KERNELSCOPE_UI_REPORT names up to date with what the window shows, and
/// where. The window's tests read it to find what to click. Without the variable it does nothing.
class UiReport : Pinned {
 public:
  UiReport();
  ~UiReport();

  void begin_ui();
  void write(Workbench& bench, bool hidden);

 private:
  std::string file_;
  ui::Landmarks landmarks_;
  long draws_ = 0;
  double written_us_ = 0;
};

}  // namespace ks
