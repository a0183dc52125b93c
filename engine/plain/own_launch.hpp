#pragma once

#include <optional>
#include <string>

#include "core/size.hpp"
#include "plain/outline.hpp"

namespace ks::plain {

/// The block of the first `kernel<<<grid, block>>>` in the file's host code where that is constant.
std::optional<Size> own_block(const Outline& outline, const std::string& kernel);

}  // namespace ks::plain
