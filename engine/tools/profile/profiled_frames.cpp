#include "profile/profiled_frames.hpp"

#include <cuda_profiler_api.h>

#include "bench/session.hpp"
#include "core/error.hpp"
#include "profile/chrome_trace.hpp"

namespace ks {
namespace {

/// The loop that bench times, after its warm-up.
std::unique_ptr<SceneLoop> warmed_up(Machine& machine, const Settings& settings, int frames) {
  const Scene scene = load_scene(settings, machine.cuda());
  auto loop = std::make_unique<SceneLoop>(machine, scene, default_present(scene.spec().size));
  for (int i = 0; i < frames; ++i) loop->frame();
  machine.context().finish();
  return loop;
}

}  // namespace

void run_for_nsight(const Settings& settings, const ProfiledFrames& profiled) {
  if (const auto reason = why_no_cuda()) {
    fail("Nsight has nothing to record, because {}; --tool trace times the CPU back end", *reason);
  }
  HeadlessMachine machine({BackendChoice::cuda, settings.device.device});
  Settings on_cuda = settings;
  on_cuda.path = machine.path_on_cuda(settings.path);
  const auto loop = warmed_up(machine, on_cuda, profiled.warm_up);
  check_cuda(cudaProfilerStart(), "start the profiler");
  for (int i = 0; i < profiled.frames; ++i) loop->frame();
  machine.context().finish();
  check_cuda(cudaProfilerStop(), "stop the profiler");
}

std::string record_trace(const Settings& settings, const ProfiledFrames& profiled) {
  HeadlessMachine machine(settings.device);
  const auto loop = warmed_up(machine, settings, profiled.warm_up);
  StageClock& clock = machine.clock();
  std::vector<FrameTiming> frames;
  for (int i = 0; i < profiled.frames; ++i) {
    clock.begin_frame();
    loop->frame();
    clock.end_frame();
    std::ranges::move(clock.collect(), std::back_inserter(frames));
  }
  machine.context().finish();
  std::ranges::move(clock.collect(), std::back_inserter(frames));
  return chrome_trace(frames, trace_title(loop->renderer()));
}

}  // namespace ks
