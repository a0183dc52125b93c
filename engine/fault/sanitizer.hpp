// Finding the line of a device fault, with compute-sanitizer.
#pragma once

#include <optional>
#include <stop_token>

#include "compile/diagnostics.hpp"

namespace ks {

std::optional<std::filesystem::path> find_sanitizer();

/// Runs `target`, a command that faults, under the sanitizer. Returns the innermost line of
/// `files` that led to the first bad access, or throws why there is none. Any thread may call it.
Diagnostic find_faulting_line(const std::vector<std::string>& target,
                              std::span<const std::filesystem::path> files,
                              const std::stop_token& cancel = {});

std::optional<Diagnostic> read_sanitizer_report(std::string_view report,
                                                std::span<const std::filesystem::path> files);

}  // namespace ks
