// What a soak makes of its samples, and of what the program printed.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "soak/usage.hpp"

namespace ks::soak {

/// A name that the soak's broken kernels use, and never declare.
inline constexpr std::string_view deliberate_mistake = "deliberate_mistake";

/// The lines that a sound run does not print: errors, warnings and sanitizers' reports.
std::vector<std::string> complaints_in(const std::string& printed);

struct Trend {
  const char* name;
  double middle;  // the least in the middle third of the samples; the first third is warm-up
  double late;    // the least in the last third
  double allowed_growth;

  [[nodiscard]] bool flat() const { return late - middle <= allowed_growth; }
};

inline constexpr std::size_t min_samples = 9;

/// Caches and jobs come and go, but a leak raises the floor. Empty with too few samples.
std::vector<Trend> trends(std::span<const Usage> samples, bool on_gpu);

}  // namespace ks::soak
