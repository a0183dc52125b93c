#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "compile/diagnostics.hpp"
#include "compile/kernel_figures.hpp"
#include "compile/kernel_source.hpp"

namespace ks {

struct PtxModule;

inline constexpr int oldest_architecture = 75;  // that CUDA 13 knows

struct CompileRequest {
  KernelSource source;
  int architecture = oldest_architecture;  // 90 for sm_90
  std::string prepended;                   // code that comes before the file's own, and its -D
  std::string appended;                    // code that follows the file's own
  /// Where given, it stands for `appended` in the compile that gives the types, which it shortens.
  std::string appended_for_types;
  /// Such as "blur", "mandelbrot<float>" or "&weights". Naming a template instantiates it.
  std::vector<std::string> name_expressions;
  /// NVRTC takes functions and variables without __device__ as if they had it.
  bool device_by_default = false;
  bool has_host_code = false;  // so NVRTC need not be tried
  std::stop_token cancel;
};

enum class Compiler { nvrtc, nvcc, host };

struct Compiled {
  Compiler compiler = Compiler::nvrtc;
  std::string compiler_name;  // "NVRTC 13.0", "nvcc", "g++"
  std::string binary;         // a cubin, or a shared object for the CPU; empty after an error
  std::string ptx;
  std::string debug_ptx;  // the files and the sections of a build for debuggers, without its code
  std::string log;
  std::vector<std::string> lowered_names;  // one for each name expression
  std::vector<std::string> headers_read;   // the user's

  // From the PTX and the log.
  std::shared_ptr<const PtxModule> module;  // an empty one for the CPU
  std::vector<KernelFigures> kernels;
  std::vector<Diagnostic> diagnostics;  // at least one error where there is no binary
  bool from_cache = false;

  [[nodiscard]] bool succeeded() const { return !binary.empty(); }
  /// Throws a SourceError.
  void require_success() const;
  /// By lowered name; all zeros where there is no such kernel.
  [[nodiscard]] KernelFigures figures_of(const std::string& kernel) const;
};

/// Machine code with line information. Needs no GPU. NVRTC compiles what it can, and nvcc takes
/// files with host code or system headers; the diagnostics are those of the one that had the last
/// word. Throws only when cancelled, or when there is no compiler. Safe from any thread.
Compiled compile_for_cuda(const CompileRequest& request);

/// Machine code for PTX that was made from the request's, with its flags. It needs nvcc.
Compiled assemble(const CompileRequest& request, const std::string& ptx);

/// A shared object with debug information, from the system's C++ compiler. Of the request, it takes
/// the source (without its CUDA flags), the added code and the stop token.
Compiled compile_for_cpu(const CompileRequest& request);

/// The cubin's SASS, or nothing where the toolkit has neither nvdisasm nor cuobjdump.
std::optional<std::string> disassemble(const std::string& cubin);

}  // namespace ks
