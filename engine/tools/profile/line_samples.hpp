// Where Nsight Compute found the warps, line by line, and what they were waiting for.
#pragma once

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/code_line.hpp"

namespace ks {

struct NsightJob;

struct LineSamples {
  CodeLine where;  // as ncu names it: for a built-in kernel, that is in the build's checkout
  std::uint64_t samples = 0;
  double share = 0;   // of all samples, 0..1
  std::string stall;  // the most frequent reason, such as "long_sb"; empty where none stalled
};

/// Reads what `ncu --csv --page source --print-source cuda,sass` prints. Launches are added up.
std::vector<LineSamples> parse_ncu_source(std::string_view text);

/// From the report that an ncu job has written. Any thread may call this.
std::vector<LineSamples> read_line_samples(const NsightJob& job,
                                           const std::stop_token& cancel = {});

/// What a warp with that reason is waiting for; empty for an unknown one.
std::string_view stall_meaning(std::string_view stall);

}  // namespace ks
