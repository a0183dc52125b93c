#pragma once

#include "app/window/feature.hpp"

namespace ks {

/// Builds the window's panels from the features: menus, keys, panes and tabs.
class Shell : Pinned {
 public:
  Shell(Workbench& bench, const Features& features);

  void build();

 private:
  void each(void (Feature::*draw)());
  void menu_entries(Menu menu);
  void menu_bar();
  void toolbar();
  void center();
  void tabs();
  void run_shortcuts();

  Workbench& bench_;
  const Features& features_;
  std::vector<std::vector<Action>> actions_;  // one list for each feature, and then its own
  std::string shown_tab_;
  ImGuiKeyChord held_modifiers_ = 0;
  bool help_open_ = false;
};

}  // namespace ks
