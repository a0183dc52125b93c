#include "program/cuda_library.hpp"

#include <bit>

#include "compile/diagnostics.hpp"

namespace ks {

CudaLibrary::CudaLibrary(const std::string& cubin, const CudaDevice& device) {
  check_cuda(cudaSetDevice(device.index), "select the CUDA device");
  check_cuda(cudaLibraryLoadData(library_.receive(), cubin.data(), nullptr, nullptr, 0, nullptr,
                                 nullptr, 0),
             "load the compiled kernel");
}

CudaLibrary::CudaLibrary(const std::string& ptx, const CudaDevice& device, int register_limit) {
  check_cuda(cudaSetDevice(device.index), "select the CUDA device");
  cudaJitOption option = cudaJitMaxRegisters;
  auto* value = std::bit_cast<void*>(static_cast<std::intptr_t>(register_limit));
  check_cuda(
      cudaLibraryLoadData(library_.receive(), ptx.c_str(), &option, &value, 1, nullptr, nullptr, 0),
      "have the driver compile its PTX");
}

std::span<std::byte> CudaLibrary::variable(const std::string& name) const {
  void* address = nullptr;
  std::size_t bytes = 0;
  check_cuda(cudaLibraryGetGlobal(&address, &bytes, library_.get(), name.c_str()),
             "find the variable " + demangle(name));
  return {static_cast<std::byte*>(address), bytes};
}

const void* CudaLibrary::kernel(const std::string& name) const {
  cudaKernel_t kernel = nullptr;
  check_cuda(cudaLibraryGetKernel(&kernel, library_.get(), name.c_str()),
             "find the kernel " + name);
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "load the kernel " + name);
  return kernel;
}

}  // namespace ks
