// What the host and the kernels in guards.cu tell each other.
#pragma once

namespace ks::vulkan {

inline constexpr unsigned long long guard_magic = 0x4b65726e656c5653;
inline constexpr unsigned guard_answer = 11;  // what each gets from touching what it tries

/// As large as a kernel's arguments may be on this path.
struct Guard {
  unsigned long long first = guard_magic;
  unsigned long long report = 0;  // the address of a GuardReport
  unsigned touches = 0;
  unsigned index = 3;  // which the compiler must not know
  unsigned long long filler[508] = {};
  unsigned long long last = 0;  // first ^ report
};

struct GuardReport {
  unsigned long long given;
  unsigned answer;
};

}  // namespace ks::vulkan
