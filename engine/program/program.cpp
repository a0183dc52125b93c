#include "program/program.hpp"

namespace ks {

void run(const Program& program, const FrameInputs& frame, StageClock& clock) {
  if (frame.context.cuda() != nullptr) {
    program.prepare(frame, clock);
    std::vector<Pass> passes = program.plan(frame);
    launch(passes, frame.context.stream(), clock);
  } else {
    const StageClock::Scope stage(clock, Stage::kernel, Lane::cpu);
    program.run_on_cpu(frame);
  }
}

}  // namespace ks
