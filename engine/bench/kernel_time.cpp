#include "bench/kernel_time.hpp"

#include <algorithm>

#include "timing/statistics.hpp"

namespace ks {

double time_on_stream_us(cudaStream_t stream, const std::function<void()>& enqueue) {
  const CudaEvent begin = make_event();
  const CudaEvent end = make_event();
  const auto batch_us = [&](int calls) {
    enqueue();  // keeps the GPU busy while the rest is queued
    check_cuda(cudaEventRecord(begin.get(), stream), "record an event");
    for (int i = 0; i < calls; ++i) enqueue();
    check_cuda(cudaEventRecord(end.get(), stream), "record an event");
    finish(stream);
    return elapsed_us(begin, end) / calls;
  };
  const double rough_us = batch_us(1);
  if (rough_us > 20'000) return rough_us;
  const int calls = std::clamp(static_cast<int>(1000 / std::max(rough_us, 1.0)), 1, 100);
  std::vector<double> batches(5);
  std::ranges::generate(batches, [&] { return batch_us(calls); });
  return percentiles(batches).median;
}

double kernel_time_us(Renderer& renderer) {
  double time = 0;
  const Moment moment{renderer.frames(), static_cast<float>(renderer.scene().settings.time)};
  renderer.write(moment, [&](const FrameInputs& frame) {
    std::vector<Pass> passes = renderer.scene().program->plan(frame);
    cudaStream_t stream = frame.context.stream();
    time = time_on_stream_us(stream, [&] { launch(passes, stream, renderer.machine().clock()); });
  });
  return time;
}

}  // namespace ks
