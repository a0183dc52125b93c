#pragma once

#include "compile/compile.hpp"
#include "source/controls.hpp"

namespace ks {

/// Whether the file is for compile_pixel_kernel(). Otherwise it has `__global__` kernels, and any
/// `shade` in it is a helper of theirs.
bool is_per_pixel(const KernelSource& source);

struct PixelKernel {
  ControlSchema schema;
  /// For CUDA, its one lowered name is a `__global__ void (Launch, Params)`. For the CPU, it
  /// exports a ks::detail::ShadeRows variable called cpu_kernel_symbol.
  Compiled compiled;
};

inline constexpr const char* cpu_kernel_symbol = "kernelscope_shade_rows";

/// Wraps the file's `shade` as the built-in kernels are wrapped, for a GPU architecture or else for
/// the CPU. The compiler confirms that Params lies in memory as the schema says.
/// Throws errors as "file:line: message" lines.
PixelKernel compile_pixel_kernel(const KernelSource& source, std::optional<int> architecture,
                                 const std::stop_token& cancel = {});

}  // namespace ks
