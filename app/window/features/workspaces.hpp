#pragma once

#include "app/window/feature.hpp"
#include "workspace/workspace.hpp"

namespace ks {

/// Keeps the workspace for the next window, and for one that must replace this one after a fault.
/// It also opens and saves workspace files. It comes last in `features`, whose state it gathers.
class Workspaces : public Feature {
 public:
  using Feature::Feature;

  /// Opens a workspace, once the user agrees to any code that it names.
  virtual void offer(const std::string& file, Workspace workspace) = 0;
  /// Saves the last workspace now.
  virtual void keep() = 0;
};

std::unique_ptr<Workspaces> make_workspaces(Workbench& bench, const Features& features,
                                            const LastWorkspace& last);

}  // namespace ks
