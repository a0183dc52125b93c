#include <set>

#include "support/on_machine.hpp"

namespace ks::test {
namespace {

class StageClocks : public OnEachBackend {
 protected:
  std::vector<FrameTiming> time_frames(const std::string& path, int frames) {
    Renderer renderer(machine());
    renderer.configure({.path = path, .size = Size{640, 360}, .in_flight = 1});
    const Offscreen screen({64, 36});
    StageClock& clock = machine().clock();
    for (int i = 0; i < frames; ++i) {
      clock.begin_frame();
      renderer.render();
      renderer.draw(screen);
      clock.end_frame();
    }
    machine().context().finish();
    return clock.collect();
  }
};
KS_ON_BOTH_BACKENDS(StageClocks);

TEST_P(StageClocks, EveryFrameComesBackWithItsPathsStages) {
  const bool on_cuda = machine().cuda() != nullptr;
  for (const std::string& path : paths()) {
    SCOPED_TRACE(path);
    const std::vector<FrameTiming> frames = time_frames(path, 20);
    ASSERT_EQ(frames.size(), 20U);
    const FrameTiming& last = frames.back();
    EXPECT_EQ(last.number, frames.front().number + 19);
    EXPECT_GT(last.cpu_us(Stage::kernel), 0);
    EXPECT_GT(last.cpu_us(Stage::draw), 0);
    EXPECT_EQ(last.gpu_us(Stage::kernel) > 0, on_cuda) << "the CPU's work is never shown as CUDA's";
    EXPECT_EQ(last.cpu_us(Stage::upload) > 0,
              path == "pbo" || path == "draw-pixels" || path == "host");
    EXPECT_EQ(last.gpu_us(Stage::copy) > 0, on_cuda && (path == "array-copy" || path == "host"));
    if (path != "host") {
      EXPECT_EQ(last.gpu_us(Stage::hand_over) > 0, on_cuda);
    }
  }
}

TEST_P(StageClocks, GpuStagesDoNotOverlap) {
  if (machine().cuda() != nullptr && !machine().clock().timeline().shares_gpu_timer()) {
    GTEST_SKIP() << "CUDA and OpenGL run on different devices";
  }
  for (const std::string& path : paths()) {
    std::set<std::pair<double, double>> spans;
    for (const FrameTiming& frame : time_frames(path, 20)) {
      for (const Span& span : frame.spans) {
        if (span.lane != Lane::cpu) spans.emplace(span.begin_us, span.end_us);
      }
    }
    ASSERT_GE(spans.size(), 20U);
    constexpr double alignment_us = 5;  // how well CUDA's events are placed on GL's clock
    double busy_until = spans.begin()->first;
    for (const auto& [begin, end] : spans) {
      EXPECT_GE(begin, busy_until - alignment_us) << path;
      busy_until = end;
    }
  }
}

}  // namespace
}  // namespace ks::test
