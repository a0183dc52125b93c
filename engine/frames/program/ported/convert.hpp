#pragma once

#include <kernelscope/detail/target.cuh>

#include <cstddef>

namespace ks::ported {

/// Pixels as a kernel left them: the argument, with the Target, of the conversion kernel.
struct ConvertSource {
  const void* pixels;          // or null, for the surface
  unsigned long long surface;  // a cudaSurfaceObject_t
  std::size_t bytes;           // pixels past this many show as 0
  std::size_t pitch;
  unsigned step;  // bytes from one pixel to the next
  SampleType type;
  bool doubles;
  // Which sample each channel is; -1 gives 0, or 1 for alpha.
  int red;
  int green;
  int blue;
  int alpha;
};

#ifndef KS_FOR_VULKAN  // NVRTC takes no host code
/// A `__global__ void (ConvertSource, Target)` with one thread for each pixel.
const void* convert_kernel();
#endif

}  // namespace ks::ported
