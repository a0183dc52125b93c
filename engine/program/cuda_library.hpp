#pragma once

#include <span>
#include <string>

#include "gpu/cuda.hpp"
#include "gpu/cuda_device.hpp"

namespace ks {

/// Machine code that was compiled at run time. Its kernels last as long as it does.
class CudaLibrary {
 public:
  /// Makes `device` the calling thread's current one.
  CudaLibrary(const std::string& cubin, const CudaDevice& device);
  /// The driver compiles the PTX, with at most so many registers for each thread.
  CudaLibrary(const std::string& ptx, const CudaDevice& device, int register_limit);

  /// By lowered name, for Pass::kernel. It is on the device when this returns, so that the first
  /// frame does not wait for it.
  [[nodiscard]] const void* kernel(const std::string& name) const;

  /// A `__device__` or `__constant__` variable, in device memory.
  [[nodiscard]] std::span<std::byte> variable(const std::string& name) const;

 private:
  CudaHandle<cudaLibrary_t, cudaLibraryUnload> library_;
};

}  // namespace ks
