#pragma once

#include <memory>
#include <stop_token>

#include "compile/pixel_kernel.hpp"
#include "program/kernel_options.hpp"
#include "program/program.hpp"

namespace ks {

/// A user's file with its headers, or the text of a kernel in the catalogue. Its files() are what
/// to watch, also while it does not compile.
KernelSource read_kernel(const std::string& kernel, const KernelOptions& options);

/// Compiles and loads the source for `device`; null means the CPU. Warnings go to the log, and
/// errors are thrown as "file:line: message" lines. It touches no GL, so any thread may call it.
std::shared_ptr<const Program> load_file_program(const std::string& kernel,
                                                 const KernelOptions& options,
                                                 const CudaDevice* device,
                                                 const std::stop_token& cancel = {});

/// What is known of a per-pixel file once it has compiled.
ProgramInfo describe_pixel_file(const KernelSource& source, PixelKernel kernel);

void log_warnings(const Compiled& compiled);

}  // namespace ks
