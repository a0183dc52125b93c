#pragma once

#include <string>

#include "gpu/cuda.hpp"
#include "gpu/cuda_device.hpp"

namespace ks {

/// Machine code that was compiled at run time. Its kernels last as long as it does.
class CudaLibrary {
 public:
  /// Makes `device` the calling thread's current one.
  CudaLibrary(const std::string& cubin, const CudaDevice& device);

  /// By lowered name, for Pass::kernel. It is on the device when this returns, so that the first
  /// frame does not wait for it.
  [[nodiscard]] const void* kernel(const std::string& name) const;

  [[nodiscard]] cudaLibrary_t get() const { return library_.get(); }

 private:
  CudaHandle<cudaLibrary_t, cudaLibraryUnload> library_;
};

}  // namespace ks
