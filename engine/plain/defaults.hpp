#pragma once

#include "plain/analysis.hpp"
#include "plain/entries.hpp"

namespace ks::plain {

struct Defaults {
  bool gets_frame = true;   // this is the pass that draws
  bool has_layout = false;  // the user has said what the frame's pointer holds
};

/// Binds, by type and name, what the user has left. What is still unbound then says why.
void bind_defaults(BoundPass& pass, const Entry& entry, const Outline& outline, Defaults defaults);

/// Whether its name and its place make this argument the length of the frame's rows.
bool is_frames_pitch(const BoundPass& pass, const Binding& binding);

}  // namespace ks::plain
