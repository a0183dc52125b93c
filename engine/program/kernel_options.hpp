#pragma once

#include <span>
#include <string>
#include <vector>

#include "plain/options.hpp"

namespace ks {

/// Which frames of a user's kernel are tried with a check on each memory access.
enum class MemoryChecks { first, every, off };

struct MemoryChecksInfo {
  MemoryChecks when;
  std::string_view name;
  std::string_view summary;
};

std::span<const MemoryChecksInfo> all_memory_checks();
MemoryChecks parse_memory_checks(std::string_view name);
std::string_view to_string(MemoryChecks when);

/// How a user's file is compiled and bound. A change here loads the kernel again.
struct KernelOptions {
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;  // NAME or NAME=VALUE
  std::vector<std::string> cuda_flags;
  PlainOptions plain;
  MemoryChecks memory_checks = MemoryChecks::first;

  bool operator==(const KernelOptions&) const = default;
};

}  // namespace ks
