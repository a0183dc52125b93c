// What CUDA gives device code for free, for kernels that the C++ compiler builds for the CPU.
#pragma once

#include <vector_functions.h>

#include <cmath>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): these are CUDA's names
inline float __saturatef(float value) {
  if (!(value > 0.0f)) return 0.0f;
  return value < 1.0f ? value : 1.0f;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
