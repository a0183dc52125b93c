// The three compilers behind compile.hpp.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compile/compile.hpp"
#include "os/process.hpp"

namespace ks {

/// What a compiler gave, before its log is read. This is what the cache keeps.
struct CompilerOutput {
  Compiler compiler = Compiler::nvrtc;
  std::string compiler_name;
  std::string binary;
  std::string ptx;
  std::string log;
  std::vector<std::string> lowered_names;
};

/// NVRTC's library, which the first call loads; nothing where it is not installed.
std::optional<std::filesystem::path> nvrtc_library();
CompilerOutput run_nvrtc(const CompileRequest& request);

/// nvcc with the request's flags and architecture, and no files yet.
std::vector<std::string> nvcc_command(const std::filesystem::path& nvcc,
                                      const CompileRequest& request);
CompilerOutput run_nvcc(const std::filesystem::path& nvcc, const CompileRequest& request);

/// The program and any arguments that $CXX gives it; empty where there is no C++ compiler.
std::vector<std::string> host_compiler();
CompilerOutput run_host_compiler(std::vector<std::string> command, const CompileRequest& request);

/// The file under its own name and line numbers, between the added code.
std::string translation_unit(const CompileRequest& request);

/// The CUDA flags as separate words, so that "-Xptxas -O1" can be given as one.
std::vector<std::string> cuda_flag_words(const CompileRequest& request);
bool sets_standard(const std::string& flag);
bool sets_architecture(const std::string& flag);

/// Runs a compiler in `folder` with its messages in English, and adds them to `log`.
/// False where it failed. Throws when it is cancelled or takes too long.
bool run_compiler(const std::vector<std::string>& command, const std::filesystem::path& folder,
                  const std::stop_token& cancel, std::string& log);

inline constexpr std::size_t max_output_bytes = 1 << 30;

}  // namespace ks
