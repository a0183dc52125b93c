#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "compile/diagnostics.hpp"
#include "compile/kernel_source.hpp"

namespace ks {

struct CompileRequest {
  KernelSource source;
  int architecture = 75;  // 90 for sm_90; the default is the oldest that CUDA 13 knows
  std::string prepended;  // code that comes before the file's own
  std::string appended;   // code that follows the file's own
  /// Such as "blur", "mandelbrot<float>" or "&weights". Naming a template instantiates it.
  std::vector<std::string> name_expressions;
  /// NVRTC takes functions and variables without __device__ as if they had it.
  bool device_by_default = false;
  std::stop_token cancel;
};

enum class Compiler { nvrtc, nvcc, host };

struct Compiled {
  std::string binary;  // a cubin, or a shared object for the CPU; empty after an error
  std::string ptx;
  std::vector<std::string> lowered_names;  // one for each name expression
  std::vector<KernelFigures> kernels;
  std::vector<Diagnostic> diagnostics;  // at least one error where there is no binary
  Compiler compiler = Compiler::nvrtc;
  std::string compiler_name;  // "NVRTC 13.0", "nvcc", "g++"
  bool from_cache = false;

  [[nodiscard]] bool succeeded() const { return !binary.empty(); }

  /// Throws the errors as "file:line: message" lines, which find_diagnostics() reads back.
  void require_success() const;
};

/// Machine code with line information. Needs no GPU. NVRTC compiles what it can, and nvcc takes
/// files with host code or system headers; the diagnostics are those of the one that had the last
/// word. Throws only when cancelled, or when there is no compiler. Safe from any thread.
Compiled compile_for_cuda(const CompileRequest& request);

/// A shared object from the system's C++ compiler. Of the request, it takes the source (without
/// its CUDA flags), the added code and the stop token.
Compiled compile_for_cpu(const CompileRequest& request);

/// The cubin's SASS, or nothing where the toolkit has neither nvdisasm nor cuobjdump.
std::optional<std::string> disassemble(const std::string& cubin);

}  // namespace ks
