#include "program/cuda_library.hpp"

namespace ks {

CudaLibrary::CudaLibrary(const std::string& cubin, const CudaDevice& device) {
  check_cuda(cudaSetDevice(device.index), "select the CUDA device");
  check_cuda(cudaLibraryLoadData(library_.receive(), cubin.data(), nullptr, nullptr, 0, nullptr,
                                 nullptr, 0),
             "load the compiled kernel");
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
