// What the host and a kernel with memory checks tell each other.
#pragma once

#include <vector_types.h>

#include <cstdint>

namespace ks::checks {

struct Range {
  std::uint64_t start;
  std::uint64_t bytes;
};

/// The one surface that a kernel can be given.
struct Surface {
  std::uint64_t handle;
  std::uint32_t row_bytes;
  std::uint32_t rows;
};

enum class Problem : std::uint32_t {
  none,
  out_of_time,
  misaligned,
  outside_memory,
  outside_shared,
  outside_local,
  unknown_surface,
  misaligned_in_surface,
  outside_surface,
};

/// The first problem that any thread met.
struct Finding {
  Problem problem;
  std::uint32_t site;
  std::int64_t address;  // from the start of shared or local memory; in a surface, x
  std::int64_t row;      // in a surface
  uint3 block;
  uint3 thread;
};

struct State {
  const Range* ranges;
  std::uint32_t range_count;
  std::uint32_t reserved_shared_bytes;  // the driver's, in each block
  Surface surface;
  std::uint64_t until;  // on the GPU's timer
  Finding finding;
};

}  // namespace ks::checks
