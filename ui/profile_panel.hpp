#pragma once

#include <optional>
#include <string>
#include <vector>

#include "profile/nsight.hpp"

namespace ks::ui {

struct ProfileState {
  bool open = false;
  int frames = 1;
  NsightJob job;  // what the command line shows
  bool running = false;

  // Of the last run.
  struct Report {
    Tool tool;
    std::filesystem::path file;
    std::string subject;
    std::vector<NcuFigures> figures;
    bool has_viewer;
  };
  std::optional<Report> report;
  std::string error;
};

struct ProfileRequest {
  std::optional<Tool> tool;
  bool frames_changed = false;
  bool run = false;
  bool cancel = false;
  bool copy_command = false;
  bool open_report = false;
};

/// A floating window. Changes `open` and `frames`.
ProfileRequest profile_window(ProfileState& state);

}  // namespace ks::ui
