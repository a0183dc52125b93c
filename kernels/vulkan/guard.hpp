// What the host gives the kernel in guard.cu.
#pragma once

namespace ks::vulkan {

inline constexpr unsigned long long guard_magic = 0x4b65726e656c5653;

/// As large as a kernel's arguments may be on this path.
struct GuardArguments {
  unsigned long long first = guard_magic;
  unsigned long long report = 0;  // where it writes the width of its grid and of its block
  unsigned long long filler[509] = {};
  unsigned long long last = 0;  // first ^ report
};

}  // namespace ks::vulkan
