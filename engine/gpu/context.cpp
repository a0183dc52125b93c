#include "gpu/context.hpp"

#include <nvtx3/nvToolsExtCudaRt.h>

#include "core/error.hpp"
#include "gpu/gl.hpp"
#include "gpu/vulkan_device.hpp"

namespace ks {

Context::Context(const DeviceChoice& choice) : gl_(query_gl()) {
  if (choice.backend == BackendChoice::cpu) return;
  try {
    start_cuda(choice.device);
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::usage) throw;
    if (choice.backend == BackendChoice::cuda || choice.device) {
      fail("cannot use CUDA: {}", error.what());
    }
    why_cpu_ = error.what();
  }
}

Context::~Context() = default;

void Context::start_cuda(std::optional<int> device) {
  if (const auto reason = why_no_cuda()) fail("{}", *reason);
  const std::optional<int> gl_device = cuda_device_of_gl();
  CudaDevice chosen = query_cuda_device(device.value_or(gl_device.value_or(0)));
  if (chosen.architecture < 75) {
    fail("{} is sm_{}, and CUDA 13 needs sm_75 or newer", chosen.name, chosen.architecture);
  }
  check_cuda(cudaSetDevice(chosen.index), "start CUDA on " + chosen.name);
  stream_ = make_stream();
  nvtxNameCudaStreamA(stream_.get(), "kernelscope frames");
  why_no_interop_ = gl_device == chosen.index
                        ? ""
                        : fmt::format("OpenGL runs on {}, not on CUDA device {} ({})", gl_.renderer,
                                      chosen.index, chosen.name);
  cuda_ = std::move(chosen);
}

VulkanDevice& Context::vulkan() {
  if (!vulkan_) vulkan_ = std::make_unique<VulkanDevice>(cuda_.value().uuid);
  return *vulkan_;
}

void Context::finish() const {
  if (cuda_) ks::finish(stream());
  wait_for(make_fence(), stream());
}

}  // namespace ks
