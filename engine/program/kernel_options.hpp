#pragma once

#include <string>
#include <vector>

#include "plain/options.hpp"

namespace ks {

/// How a user's file is compiled and bound. A change here loads the kernel again.
struct KernelOptions {
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::string> cuda_flags;
  PlainOptions plain;

  bool operator==(const KernelOptions&) const = default;
};

}  // namespace ks
