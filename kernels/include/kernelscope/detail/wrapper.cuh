// Turns a file's `shade` into a CUDA kernel, or into a function for the CPU. Built-in kernels and
// users' files go through the same two macros.
#pragma once

#include <kernelscope/kernel.cuh>

namespace ks::detail {

template <typename T>
struct Bare {
  using Type = T;
};
template <typename T>
struct Bare<const T&> : Bare<T> {};

/// A function's second and third arguments, which travel as one.
template <typename A, typename B>
struct Both {
  A first;
  B second;
};

/// The forms of `shade`, and of a pass. Params is all that it takes after its pixel.
template <typename Function>
struct ShadeForm;

template <typename Result, typename PixelArgument>
struct ShadeForm<Result(PixelArgument)> {
  using Returned = typename Stored<Result>::Type;
  struct Params {};
  template <auto Shade>
  static KS_DEVICE Returned call(const Pixel& pixel, const Params& /*none*/) {
    return Shade(pixel);
  }
};

template <typename Result, typename PixelArgument, typename ParamsArgument>
struct ShadeForm<Result(PixelArgument, ParamsArgument)> {
  using Returned = typename Stored<Result>::Type;
  using Params = typename Bare<ParamsArgument>::Type;
  template <auto Shade>
  static KS_DEVICE Returned call(const Pixel& pixel, const Params& params) {
    return Shade(pixel, params);
  }
};

template <typename Result, typename PixelArgument, typename Second, typename Third>
struct ShadeForm<Result(PixelArgument, Second, Third)> {
  using Returned = typename Stored<Result>::Type;
  using Params = Both<typename Bare<Second>::Type, typename Bare<Third>::Type>;
  template <auto Shade>
  static KS_DEVICE Returned call(const Pixel& pixel, const Params& both) {
    return Shade(pixel, both.first, both.second);
  }
};

KS_DEVICE void store(const Launch& launch, int x, int y, float4 color) {
  if (launch.next != nullptr) launch.next[y * launch.target.width + x] = color;
  launch.target.store_unchecked(x, y, color);
}

#ifdef __CUDACC__

/// Each thread takes several pixels of one column, a block's height apart, so a warp's stores
/// stay adjacent. With one pixel a thread, starting blocks takes longer than writing memory.
/// `shade` is compiled once for all paths and formats, which makes their pixels agree exactly.
template <typename Form, auto Shade>
KS_DEVICE void shade_column(const Launch& launch, const typename Form::Params& params) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  if (x >= launch.target.width) return;
  const int block_rows = blockDim.y * launch.pixels_per_thread;
  const int top = blockIdx.y * block_rows;
  const int end = ::min(top + block_rows, launch.target.height);
  // At four bytes a pixel or fewer, the instructions of dispatch take longer than the memory.
  const Format format = launch.target.format;
  const bool plain_rgba8 = format == Format::rgba8 && launch.next == nullptr;
  const bool rgba8_to_memory = plain_rgba8 && launch.target.pixels != nullptr;
  const bool rgba8_to_surface = plain_rgba8 && launch.target.pixels == nullptr;
  const bool one_channel =
      (format == Format::r32f || format == Format::r8) && launch.next == nullptr;
#pragma unroll 1
  for (int y = top + threadIdx.y; y < end; y += blockDim.y) {
    const float4 color = Form::template call<Shade>(Pixel(launch, x, y), params);
    if (rgba8_to_memory) {
      launch.target.put_in_memory(x, y, Target::pack_rgba8(color));
    } else if (rgba8_to_surface) {
      launch.target.put_in_surface(x, y, Target::pack_rgba8(color));
    } else if (one_channel) {
      launch.target.put_one_channel(x, y, color.x);
    } else {
      store(launch, x, y, color);
    }
    if constexpr (one_pixel_only) return;
  }
}

/// Defines `__global__ void name(Launch, Params)`.
#define KS_DEFINE_CUDA_KERNEL(name, shade)                                                   \
  __global__ void name(                                                                      \
      const __grid_constant__ ks::detail::Launch launch,                                     \
      const __grid_constant__ ks::detail::ShadeForm<decltype(shade)>::Params params) {       \
    ks::detail::shade_column<ks::detail::ShadeForm<decltype(shade)>, shade>(launch, params); \
  }

// The workbench asks the compiler about a file through these two. Neither is ever launched.

/// The least code that reaches `shade`. Its Params are found by the name `ks_params`, as on the
/// CPU.
#define KS_DEFINE_CALLER(name, shade)                                                    \
  __global__ void name(float4* ks_out, const ks::Pixel* ks_pixel,                        \
                       const ks::detail::ShadeForm<decltype(shade)>::Params ks_params) { \
    *ks_out = ks::detail::ShadeForm<decltype(shade)>::call<shade>(*ks_pixel, ks_params); \
  }

/// The optimiser leaves one store of a constant for each byte of the defaults.
template <typename Params>
KS_DEVICE void store_defaults(volatile unsigned char* out) {
  const Params params_at_start{};
  unsigned char bytes[sizeof(Params)];
  memcpy(bytes, &params_at_start, sizeof(Params));
#pragma unroll
  for (unsigned i = 0; i < sizeof(Params); ++i) out[i] = bytes[i];
}

#else

template <typename Form, auto Shade>
void shade_rows(const Launch* shared_launch, const void* params_bytes, int first_row, int end_row,
                volatile int2& at) {
  // Local copies cannot alias the frame, so the compiler keeps them in registers.
  const Launch launch = *shared_launch;
  typename Form::Params ks_params{};
  __builtin_memcpy(static_cast<void*>(&ks_params), params_bytes, sizeof ks_params);
  for (int y = first_row; y < end_row; ++y) {
    for (int x = 0; x < launch.target.width; ++x) {
      begin_pixel(at, x, y);
      store(launch, x, y, Form::template call<Shade>(Pixel(launch, x, y), ks_params));
      KS_CPU_HOOK(after_pixel, x, y);
    }
  }
}

/// A ks::detail::ShadeRows.
#define KS_CPU_KERNEL(shade) \
  (&ks::detail::shade_rows<ks::detail::ShadeForm<decltype(shade)>, shade>)

#endif

}  // namespace ks::detail
