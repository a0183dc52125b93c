#pragma once

#include <map>
#include <optional>
#include <string>

#include "doctor/pitfalls.hpp"
#include "doctor/rules.hpp"

namespace ks::ui {

struct DoctorState {
  enum class Page { findings, facts, pitfalls };

  Page page = Page::findings;
  bool examining = false;
  std::optional<Diagnosis> diagnosis;

  const Pitfall* chosen = all_pitfalls().data();
  const Pitfall* running = nullptr;
  bool may_fault = false;  // the user has allowed pitfalls that fault the GPU
  std::map<const Pitfall*, PitfallRun> runs;
  std::map<const Pitfall*, std::string> refusals;  // why one cannot run here
};

struct DoctorRequest {
  bool examine = false;
  bool copy_report = false;
  bool run_pitfall = false;  // the chosen one
};

/// Changes the page and the chosen pitfall.
DoctorRequest doctor_panel(DoctorState& state);

}  // namespace ks::ui
