#pragma once

#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

namespace ks {

/// Where a CUDA Toolkit may be, best first: the part that was installed with this program, the one
/// that built it, $CUDA_HOME, $CUDA_PATH, the one whose nvcc is on PATH, and /usr/local/cuda.
std::vector<std::filesystem::path> toolkit_roots();

/// A program such as "nvcc" or "compute-sanitizer", in a toolkit or else on PATH.
std::optional<std::filesystem::path> find_toolkit_program(std::string_view name);

/// The folders with the toolkit's headers; none where they are not installed.
std::vector<std::filesystem::path> toolkit_include_folders();

}  // namespace ks
