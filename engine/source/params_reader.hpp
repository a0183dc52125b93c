#pragma once

#include <string_view>

#include "source/controls.hpp"
#include "source/preprocessor.hpp"

namespace ks {

/// The controls of a kernel file's `struct Params`; none where it has no such struct.
/// A member that cannot be a control is an error of the form "file_name:line: message".
ControlSchema read_params(std::string_view source, std::string_view file_name);
ControlSchema read_params(const PreprocessedSource& source);

}  // namespace ks
