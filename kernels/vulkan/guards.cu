// Kernels that find out what Vulkan's launches support, before a real kernel counts on it.
// A macro names the one to compile, so that each module has only the use that it tries.
//
// Each returns at once unless its arguments arrived whole. In its first run it only reports what
// it was given, and it touches that in a second, if the host found the report sound.
#include "guards.hpp"

using ks::vulkan::Guard;
using ks::vulkan::GuardReport;

#if defined(KS_TRY_TABLES)

// sinf and its kin have a table for large angles.
__device__ unsigned guard_table[4] = {3, 5, 7, 11};

__device__ __forceinline__ GuardReport try_use(const Guard& guard) {
  const volatile unsigned* table = guard_table;
  return {reinterpret_cast<unsigned long long>(table), guard.touches != 0 ? table[guard.index] : 0};
}

#elif defined(KS_TRY_STACK)

__device__ __forceinline__ GuardReport try_use(const Guard& guard) {
  volatile unsigned words[64];
  const unsigned long long offset = __cvta_generic_to_local(const_cast<unsigned*>(words));
  if (guard.touches == 0) return {offset, 0};
  words[guard.index] = ks::vulkan::guard_answer;
  return {offset, words[guard.index * guard.touches]};  // which the compiler cannot answer itself
}

#else  // KS_TRY_ARGUMENTS

__device__ __forceinline__ GuardReport try_use(const Guard& guard) {
  return {gridDim.x * 1000 + blockDim.x, guard.touches != 0 ? ks::vulkan::guard_answer : 0};
}

#endif

extern "C" __global__ void kernelscope_guard(const __grid_constant__ Guard guard) {
  if (guard.first != ks::vulkan::guard_magic || guard.last != (guard.first ^ guard.report)) return;
  if (blockIdx.x + threadIdx.x > 0) return;
  *reinterpret_cast<GuardReport*>(guard.report) = try_use(guard);  // NOLINT(*-int-to-ptr)
}
