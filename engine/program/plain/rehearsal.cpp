#include "program/plain/rehearsal.hpp"

namespace ks::plain {

Rehearsal::Rehearsal(const Analysis& analysis, const CheckedModule& checked,
                     const Situation& situation, Padding padding, cudaStream_t stream,
                     Memory* lasting)
    : analysis_(analysis),
      checked_(checked),
      stream_(stream),
      canvas_(analysis.frame.through == Field::Kind::surface, *situation.layout,
              situation.target.pitch, padding, stream),
      memory_(analysis, stream, lasting) {}

void Rehearsal::run(const FrameInputs& frame, Situation situation) {
  canvas_.aim(situation.target);
  if (!started_) {
    Situation first = situation;
    first.frame = 0;
    first.repeated = false;
    swaps_ = {};
    checked_.module.start_variables(first, memory_.resolver(first, frame.input), stream_);
    started_ = make_frame(frame, first);
    if (!started_ || situation.frame == 0) return;
  }
  checked_.module.update_variables(situation, memory_.resolver(situation, frame.input), stream_);
  make_frame(frame, situation);
}

bool Rehearsal::make_frame(const FrameInputs& frame, const Situation& situation) {
  memory_.copy_input_to_frame(frame.input, situation);
  std::vector<Pass> passes = checked_.module.passes_for(
      plan_launches(analysis_, situation, swaps_, memory_.resolver(situation, frame.input)));
  Reach reach;
  canvas_.add_to(reach);
  memory_.add_to(reach);
  return checked_.code->run(passes, std::move(reach), frame, situation.frame);
}

}  // namespace ks::plain
