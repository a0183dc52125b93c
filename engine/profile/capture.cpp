#include "profile/capture.hpp"

#include <cuda_profiler_api.h>

#include "core/error.hpp"
#include "profile/chrome_trace.hpp"
#include "render/renderer.hpp"

namespace ks {
namespace {

class FrameLoop {
 public:
  FrameLoop(Machine& machine, const Settings& settings, int warm_up) : renderer_(machine) {
    renderer_.configure(settings);
    const Size size = renderer_.spec().size;
    screen_.emplace(Size{std::min(size.width, 1920), std::min(size.height, 1080)});
    for (int i = 0; i < warm_up; ++i) frame();
    machine.context().finish();
  }

  void frame() {
    renderer_.render({.time = renderer_.scene().settings.time});
    renderer_.draw(*screen_);
  }

  [[nodiscard]] const Renderer& renderer() const { return renderer_; }

 private:
  Renderer renderer_;
  std::optional<Offscreen> screen_;
};

}  // namespace

void capture_for_nsight(const Settings& settings, const Capture& capture) {
  if (const auto reason = why_no_cuda()) {
    fail("Nsight has nothing to record, because {}; --tool trace times the CPU back end", *reason);
  }
  HeadlessMachine machine({BackendChoice::cuda, settings.device.device});
  FrameLoop loop(machine, settings, capture.warm_up);
  check_cuda(cudaProfilerStart(), "start the profiler");
  for (int i = 0; i < capture.frames; ++i) loop.frame();
  machine.context().finish();
  check_cuda(cudaProfilerStop(), "stop the profiler");
}

std::string capture_trace(const Settings& settings, const Capture& capture) {
  HeadlessMachine machine(settings.device);
  FrameLoop loop(machine, settings, capture.warm_up);
  StageClock& clock = machine.clock();
  std::vector<FrameTiming> frames;
  for (int i = 0; i < capture.frames; ++i) {
    clock.begin_frame();
    loop.frame();
    clock.end_frame();
    std::ranges::move(clock.collect(), std::back_inserter(frames));
  }
  machine.context().finish();
  std::ranges::move(clock.collect(), std::back_inserter(frames));
  return chrome_trace(frames, trace_title(loop.renderer()));
}

}  // namespace ks
