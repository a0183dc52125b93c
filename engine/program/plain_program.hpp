#pragma once

#include <memory>

#include "plain/analysis.hpp"
#include "program/kernel_options.hpp"
#include "program/program.hpp"

namespace ks {

/// What is known of a file of plain `__global__` kernels, with no GPU.
ProgramInfo describe_plain_file(const KernelSource& source, plain::Analysis analysis);

[[noreturn]] void refuse_plain_on_cpu(const std::string& file);

/// Throws the analysis' problems, if it has any.
std::shared_ptr<const Program> make_plain_program(ProgramInfo info, MemoryChecks when,
                                                  const CudaDevice& device);

}  // namespace ks
