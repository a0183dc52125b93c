// The compiled forms of the per-pixel kernels in builtin/. CMakeLists.txt generates both tables.
#pragma once

#include <kernelscope/detail/launch.cuh>

#include <span>

namespace ks {

struct BuiltinForCuda {
  const char* name;
  const void* kernel;
};

struct BuiltinForCpu {
  const char* name;
  detail::ShadeRows shade_rows;
};

std::span<const BuiltinForCuda> builtins_for_cuda();
std::span<const BuiltinForCpu> builtins_for_cpu();

}  // namespace ks
