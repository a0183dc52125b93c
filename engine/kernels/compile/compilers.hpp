// The three compilers behind compile.hpp.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compile/compile.hpp"
#include "os/folders.hpp"
#include "os/process.hpp"

namespace ks {

/// What one run of a CUDA compiler is for. For the types, it stops at PTX.
enum class Product { code, types };

/// Where compilers look for the user's headers. Where some had to be converted, that is first in
/// a copy of their folders.
class HeaderFolders {
 public:
  explicit HeaderFolders(const KernelSource& source);

  std::filesystem::path home;  // for quoted names; empty for text that is in no file
  std::vector<std::filesystem::path> others;

  /// The user's file, for the name of one that a compiler has read.
  [[nodiscard]] std::filesystem::path original(const std::filesystem::path& file) const;

 private:
  std::optional<TemporaryFolder> copy_;
};

/// NVRTC's library, which the first call loads; nothing where it is not installed.
std::optional<std::filesystem::path> nvrtc_library();
Compiled run_nvrtc(const CompileRequest& request, const HeaderFolders& folders, Product product);

/// nvcc with the request's flags and architecture, and no files yet.
std::vector<std::string> nvcc_command(const std::filesystem::path& nvcc,
                                      const CompileRequest& request,
                                      Product product = Product::code);
Compiled run_nvcc(const std::filesystem::path& nvcc, const CompileRequest& request,
                  const HeaderFolders& folders, Product product);
/// From the output's PTX to its cubin, in `folder`. It adds to the log.
void run_assembler(const std::filesystem::path& nvcc, const CompileRequest& request,
                   const std::filesystem::path& folder, Compiled& output);

/// The program and any arguments that $CXX gives it; empty where there is no C++ compiler.
std::vector<std::string> host_compiler();
Compiled run_host_compiler(std::vector<std::string> command, const CompileRequest& request,
                           const HeaderFolders& folders);

/// The file under its own name and line numbers, between the added code.
std::string translation_unit(const CompileRequest& request, Product product = Product::code);

/// Such a -D must come before all of the system's headers. Any other comes after Kernelscope's
/// own, which a name such as F would spoil.
bool configures_system(const std::string& define);
std::string define_lines(const CompileOptions& options, bool of_system);

/// The CUDA flags as separate words, so that "-Xptxas -O1" can be given as one.
std::vector<std::string> cuda_flag_words(const CompileRequest& request,
                                         Product product = Product::code);
/// Such a build has its lines without -lineinfo, and warns if it gets both.
bool is_for_debuggers(const std::string& flag);
bool sets_standard(const std::string& flag);
bool sets_architecture(const std::string& flag);

/// Runs a compiler in `folder` with its messages in English, and adds them to `log`.
/// False where it failed. Throws when it is cancelled or takes too long.
bool run_compiler(const std::vector<std::string>& command, const std::filesystem::path& folder,
                  const std::stop_token& cancel, std::string& log);

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder);

/// The files in the rule that -MMD writes.
std::vector<std::string> read_dependencies(std::string_view rule);

inline constexpr std::size_t max_output_bytes = 1 << 30;

}  // namespace ks
