#pragma once

#ifndef __CUDACC__
#include <vector_functions.h>
#endif

#include <kernelscope/detail/samples.hpp>

namespace ks {

/// The frame that a kernel writes, whichever path and format are in use. Row 0 is the top row.
struct Target {
  void* pixels;                // linear memory, or null where the path gives a surface
  unsigned long long surface;  // a cudaSurfaceObject_t
  unsigned pitch;              // bytes from one row of `pixels` to the next
  int width;
  int height;
  Format format;

  /// Converts `color` to the frame's format. A position outside the frame is ignored.
  KS_DEVICE void store(int x, int y, float4 color) const {
    if (x >= 0 && x < width && y >= 0 && y < height) store_unchecked(x, y, color);
  }

  KS_DEVICE void store_unchecked(int x, int y, float4 color) const {
    if (format == Format::rgba8) {
      put(x, y, pack_rgba8(color));
    } else if (format == Format::rgba16f) {
      put(x, y, make_uint2(pack_halves(color.x, color.y), pack_halves(color.z, color.w)));
    } else if (format == Format::rgba32f) {
      put(x, y, color);
    } else {
      put_one_channel(x, y, color.x);
    }
  }

  // The parts of a store, for the wrapper's inner loop.

  KS_DEVICE void put_one_channel(int x, int y, float value) const {
    if (format == Format::r32f) return put(x, y, value);
    put(x, y, static_cast<unsigned char>(detail::to_unorm8(value)));
  }

  template <typename Texel>
  KS_DEVICE void put_in_memory(int x, int y, Texel texel) const {
    char* column = reinterpret_cast<char*>(static_cast<Texel*>(pixels) + static_cast<unsigned>(x));
#ifdef __CUDA_ARCH__
    // Keeps the column's address whole, so that each store down it takes one multiply-add.
    asm("" : "+l"(column));
    __builtin_assume(__isGlobal(column));
#endif
    *reinterpret_cast<Texel*>(column + 1ULL * pitch * static_cast<unsigned>(y)) = texel;
  }

#ifdef __CUDACC__
  template <typename Texel>
  KS_DEVICE void put_in_surface(int x, int y, Texel texel) const {
    surf2Dwrite(texel, surface, x * static_cast<int>(sizeof(Texel)), y);  // x is in bytes
  }
#endif

  static KS_DEVICE unsigned pack_rgba8(float4 color) {
    const unsigned r = detail::to_unorm8(color.x);
    const unsigned g = detail::to_unorm8(color.y);
    const unsigned b = detail::to_unorm8(color.z);
    const unsigned a = detail::to_unorm8(color.w);
#ifdef __CUDA_ARCH__
    return __byte_perm(__byte_perm(r, g, 0x40), __byte_perm(b, a, 0x40), 0x5410);
#else
    return r | g << 8 | b << 16 | a << 24;
#endif
  }

 private:
  template <typename Texel>
  KS_DEVICE void put(int x, int y, Texel texel) const {
#ifdef __CUDACC__
    if (pixels == nullptr) return put_in_surface(x, y, texel);
#endif
    put_in_memory(x, y, texel);
  }

  static KS_DEVICE unsigned pack_halves(float low, float high) {
    return detail::to_half(low) | static_cast<unsigned>(detail::to_half(high)) << 16;
  }
};

}  // namespace ks
