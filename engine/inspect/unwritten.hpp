// How to tell a pixel that the kernel has missed.
#pragma once

#include <optional>

#include "core/format.hpp"
#include "program/pass.hpp"

namespace ks {

/// To fill the frame with first: the format holds it exactly, and kernels are unlikely to write it.
float4 poison_for(Format format);

/// Some plain kernels draw into zeroed memory of their own, which is then converted over the whole
/// frame, poison and all. For those, this is what an untouched pixel becomes. Ask after a frame.
std::optional<float4> blank_pixel(std::span<Pass> passes);

}  // namespace ks
