#include "program/pass.hpp"

#include <fmt/format.h>

#include "fault/watchdog.hpp"

namespace ks {

std::vector<void*> Arguments::addresses() {
  std::vector<void*> pointers;
  pointers.reserve(values_.size());
  for (std::vector<std::byte>& value : values_) pointers.push_back(value.data());
  return pointers;
}

void launch_untimed(Pass& pass, cudaStream_t stream) {
  std::vector<void*> arguments = pass.arguments.addresses();
  const cudaError_t status = cudaLaunchKernel(pass.kernel, pass.grid, pass.block, arguments.data(),
                                              pass.shared_bytes, stream);
  if (status == cudaSuccess) return;
  check_cuda(status, fmt::format("launch '{}' with {}x{} blocks of {}x{} threads", pass.name,
                                 pass.grid.x, pass.grid.y, pass.block.x, pass.block.y));
}

void launch(std::span<Pass> passes, cudaStream_t stream, StageClock& clock) {
  WatchedLaunches watched(stream);
  for (Pass& pass : passes) {
    const char* stage = stage_info(pass.stage).name;
    watched.before(pass.name, stage);
    {
      const NvtxRange stage_range(stage);
      const StageClock::Scope timed(clock, pass.stage, Lane::cuda, pass.name.c_str());
      launch_untimed(pass, stream);
    }
    watched.after(pass.name, stage, &pass == &passes.back());
  }
}

PassResources resources_of(const Pass& pass, const CudaDevice& device) {
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, pass.kernel), "query the kernel");
  const int threads = static_cast<int>(pass.block.x * pass.block.y * pass.block.z);
  int blocks = 0;
  check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, pass.kernel, threads,
                                                           pass.shared_bytes),
             "query the kernel's occupancy");
  return {.registers = attributes.numRegs,
          .shared_bytes = attributes.sharedSizeBytes + pass.shared_bytes,
          .local_bytes = attributes.localSizeBytes,
          .max_block_threads = attributes.maxThreadsPerBlock,
          .occupancy = 1.0 * blocks * threads / device.threads_per_multiprocessor};
}

}  // namespace ks
