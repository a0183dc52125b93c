// The window's part of a workspace, as the JSON text in Workspace::window.
#pragma once

#include "app/window/feature.hpp"
#include "workspace/workspace.hpp"

namespace ks {

/// Each takes in those before it.
enum class Restore {
  arrangement,  // the panes, the open tab, and the features' state, such as the recent files
  view,         // the zoom
  moment,       // the time, the pause and vsync: for a window that takes over from a lost one
};

Workspace capture_workspace(Workbench& bench, const Features& features, const WindowPlace& place);

/// What is missing or makes no sense is passed over.
void restore_window(Workbench& bench, const Features& features, const std::string& state,
                    Restore depth);
std::optional<WindowPlace> saved_place(const std::string& state);

}  // namespace ks
