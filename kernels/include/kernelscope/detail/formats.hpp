// Shared by kernels and the host. Like every header here, it includes nothing that NVRTC lacks.
#pragma once

#ifdef __CUDACC__
#define KS_INLINE __host__ __device__ __forceinline__
#define KS_DEVICE __device__ __forceinline__
#else
#define KS_INLINE inline
#define KS_DEVICE inline
#endif

namespace ks {

/// What a frame's pixels are stored as.
enum class Format : int { rgba8, rgba16f, rgba32f, r8, r32f };

/// What one channel is stored as. Integers stand for 0..1.
enum class SampleType : int { uint8, uint16, float16, float32 };

KS_INLINE constexpr unsigned sample_bytes(SampleType type) {
  if (type == SampleType::uint8) return 1;
  return type == SampleType::float32 ? 4 : 2;
}

}  // namespace ks
