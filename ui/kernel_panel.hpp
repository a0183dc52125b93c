#pragma once

#include <optional>
#include <span>
#include <string>

#include "source/controls.hpp"

namespace ks::ui {

struct KernelEntry {
  std::string kernel;  // as in Settings
  std::string label;
  std::string summary;
};

/// Returns the kernel that was clicked.
std::optional<std::string> kernel_list(std::span<const KernelEntry> entries,
                                       std::string_view chosen);

/// A widget for each control. Returns whether `values` changed.
bool controls_panel(const ControlSchema& schema, ControlTexts& values);

}  // namespace ks::ui
