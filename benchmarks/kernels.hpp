#pragma once

#include <cuda_runtime_api.h>

namespace ks {

// The gradient as tutorials launch it: 16x16 blocks, a pixel a thread, on the default stream.
void launch_textbook_gradient(uchar4* pixels, int width, int height);
void launch_textbook_gradient(cudaSurfaceObject_t surface, int width, int height);

/// `__global__ void(long long nanoseconds)`: waits that long by the GPU's timer.
const void* spin_kernel();

}  // namespace ks
