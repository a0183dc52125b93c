// Whether Vulkan can launch a program's kernels, going by their PTX. It needs no GPU.
#pragma once

#include <set>
#include <string>

#include "program/description.hpp"

namespace ks::vulkan {

inline constexpr std::size_t most_table_bytes = 1 << 16;  // that vkCmdUpdateBuffer takes

/// Empty where they use only pointers and values, once they are made stackless. It is for a
/// description that has its code.
std::string why_unfit(const ProgramInfo& info);

/// The symbols that its plans launch.
std::set<std::string> kernels_of(const ProgramInfo& info);

}  // namespace ks::vulkan
