#pragma once

#include <gmock/gmock.h>

#include "plain/report.hpp"
#include "support/errors.hpp"
#include "support/kernel_folder.hpp"

namespace ks::test {

/// The start of most kernels' bodies.
inline const std::string find_xy =
    "int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;\n";

/// Compiles with NVRTC, so it needs no GPU.
inline plain::Analysis analysed(const std::string& text, const PlainOptions& options = {}) {
  KernelFolder folder;
  return plain::analyse(load_source(folder.write("k.cu", text)), options, 75);
}

/// What each argument and variable gets, by its name.
inline std::map<std::string, std::string> gets(const plain::Analysis& analysis) {
  std::map<std::string, std::string> all;
  for (const plain::Binding* binding : analysis.all_bindings()) {
    all[binding->field.name] = describe(analysis, *binding, std::nullopt);
  }
  return all;
}

}  // namespace ks::test
