#pragma once

#include <span>
#include <string>
#include <vector>

#include "timing/stage_clock.hpp"

namespace ks {

/// A kernel's arguments, as bytes.
class Arguments {
 public:
  void add_bytes(std::span<const std::byte> bytes) {
    values_.emplace_back(bytes.begin(), bytes.end());
  }

  template <typename T>
  void add(const T& value) {
    add_bytes(std::as_bytes(std::span(&value, 1)));
  }

  /// As cudaLaunchKernel takes them.
  [[nodiscard]] std::vector<void*> addresses();

 private:
  std::vector<std::vector<std::byte>> values_;
};

/// One launch.
struct Pass {
  std::string name;              // of its NVTX range, and of its time
  const void* kernel = nullptr;  // a __global__ function's address, or a cudaKernel_t
  Arguments arguments;
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes = 0;
  Stage stage = Stage::kernel;  // or Stage::convert
};

void launch_untimed(Pass& pass, cudaStream_t stream);

/// Launches the passes in order, each in its own timed range inside its stage's range.
void launch(std::span<Pass> passes, cudaStream_t stream, StageClock& clock);

/// What a pass takes from a multiprocessor.
struct PassResources {
  int registers = 0;  // for each thread
  std::size_t shared_bytes = 0;
  std::size_t local_bytes = 0;  // for each thread: spills and stack
  int max_block_threads = 0;
  double occupancy = 0;  // the share of its threads that can be resident, 0..1
};

PassResources resources_of(const Pass& pass, const CudaDevice& device);

}  // namespace ks
