#pragma once

#include "plain/entries.hpp"

namespace ks::plain {

/// Gives a texture the element type that the kernel fetches. One that CUDA cannot make is unbound.
void fit_texture(Binding& input, const KernelFacts& facts, const Entry& entry,
                 const Outline& outline);

}  // namespace ks::plain
