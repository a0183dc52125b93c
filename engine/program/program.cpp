#include "program/program.hpp"

#include "fault/watchdog.hpp"

namespace ks {

void run(const Program& program, const FrameInputs& frame, StageClock& clock) {
  const ProgramInfo& info = program.info();
  begin_workload({.program = &program,
                  .name = info.name,
                  .source = info.source,
                  .is_users = !info.files.empty(),
                  .writes_surface = !info.takes_pointer,
                  .controls = frame.controls,
                  .size = {frame.target.width, frame.target.height},
                  .format = frame.target.format,
                  .frame = frame.moment.frame,
                  .time = frame.moment.time});
  if (frame.context.cuda() != nullptr) {
    program.prepare(frame, clock);
    std::vector<Pass> passes = program.plan(frame);
    launch(passes, frame.context.stream(), clock);
  } else {
    const StageClock::Scope stage(clock, Stage::kernel, Lane::cpu);
    const WatchedCpuFrame watched;
    program.run_on_cpu(frame);
  }
}

}  // namespace ks
