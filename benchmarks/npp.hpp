#pragma once

#include <kernelscope/detail/launch.cuh>

#include <optional>

#include "core/size.hpp"
#include "gpu/context.hpp"

namespace ks {

/// The time that NPP's super-sampling takes to scale `input` (one float channel, or RGBA8) to
/// `size`. Nothing where the benchmark was built without NPP, or NPP refuses.
std::optional<double> npp_downsample_us(const Context& context, const detail::Input& input,
                                        Size size);

}  // namespace ks
