// Whether Vulkan can launch a program's kernels, going by their PTX. It needs no GPU.
#pragma once

#include <set>
#include <string>

#include "program/description.hpp"

namespace ks::vulkan {

/// What a kernel can ask of a launch. The extension promises none of it.
enum class Use { arguments, tables, stack };

/// Empty where they use only pointers, values, and what uses_of() names. It is for a description
/// that has its code.
std::string why_unfit(const ProgramInfo& info);

/// The symbols that its plans launch.
std::set<std::string> kernels_of(const ProgramInfo& info);

std::set<Use> uses_of(const Compiled& code, const std::string& symbol);

}  // namespace ks::vulkan
