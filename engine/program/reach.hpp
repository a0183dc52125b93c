#pragma once

#include <vector>

#include "kernels/checks/state.hpp"

namespace ks {

/// All that a frame's passes may touch, besides their file's variables and the heap.
struct Reach {
  std::vector<checks::Range> ranges;
  checks::Surface surface{};

  void add(const void* start, std::size_t bytes) {
    if (start != nullptr) ranges.push_back({reinterpret_cast<std::uintptr_t>(start), bytes});
  }
};

}  // namespace ks
