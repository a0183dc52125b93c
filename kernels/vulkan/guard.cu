// Finds out whether Vulkan's launches deliver their arguments and their shape, before a real kernel
// counts on that. It touches no memory unless the arguments arrived whole.
#include "guard.hpp"

extern "C" __global__ void kernelscope_guard(
    const __grid_constant__ ks::vulkan::GuardArguments given) {
  if (given.first != ks::vulkan::guard_magic || given.last != (given.first ^ given.report)) return;
  if (blockIdx.x + threadIdx.x > 0) return;
  *reinterpret_cast<uint2*>(given.report) = {gridDim.x, blockDim.x};  // NOLINT(*-int-to-ptr)
}
