#pragma once

#include <cstddef>
#include <vector>

#include "interop/path.hpp"

namespace ks {

/// Makes `bytes` the frame as GL holds it, in packed rows. This waits for the frame.
void download(const Context& context, const GlView& view, std::vector<std::byte>& bytes);

}  // namespace ks
