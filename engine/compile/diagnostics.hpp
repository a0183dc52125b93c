#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ks {

struct Diagnostic {
  enum class Severity { warning, error };

  std::filesystem::path file;  // empty where the compiler named none
  int line = 0;                // 0 where it named none
  Severity severity = Severity::error;
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

/// "file:line: message", or "file:line: warning: message".
std::string to_string(const Diagnostic& diagnostic);

/// Reads what NVRTC, nvcc, ptxas, GCC and Clang print. An error inside a library's template moves
/// to the line of `own_files` that led there, where the compiler says so.
std::vector<Diagnostic> read_compiler_log(std::string_view log,
                                          std::span<const std::filesystem::path> own_files);

/// The errors, one a line, as an ks::Error carries them. Long lists are cut short.
std::string describe_errors(std::span<const Diagnostic> diagnostics);

/// The reverse of describe_errors and to_string: the "file:line: message" lines of any text.
std::vector<Diagnostic> find_diagnostics(std::string_view text);

/// A symbol as C++ spells it, such as "void blur<3>(float*, int)". Other names stay as they are.
std::string demangle(const std::string& symbol);

/// What ptxas reports about one kernel.
struct KernelFigures {
  std::string name;  // lowered
  int registers = 0;
  int shared_bytes = 0;  // static only
  int stack_bytes = 0;
  int spill_store_bytes = 0;
  int spill_load_bytes = 0;
};

std::vector<KernelFigures> read_kernel_figures(std::string_view log);

}  // namespace ks
