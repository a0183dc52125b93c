#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "source/preprocessor.hpp"

namespace ks {

inline constexpr std::size_t max_source_bytes = 4 << 20;

/// -I, -D and --cuda-flag.
struct CompileOptions {
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
  std::vector<std::string> cuda_flags;

  bool operator==(const CompileOptions&) const = default;
};

/// A kernel file as it was at one moment, so that the readers and the compiler see the same text.
struct KernelSource {
  std::filesystem::path file;  // absolute; a bare name for text that is in no file
  std::string text;            // UTF-8, without a byte-order mark
  CompileOptions options;      // with absolute folders

  /// What it includes from its own folder and the include folders, directly or not, whatever #if
  /// says. The system's, the toolkit's and Kernelscope's headers are not among them.
  std::vector<SourceFile> headers;
  /// Where a quoted header was first looked for, when it was found nowhere.
  std::vector<std::filesystem::path> missing_headers;
  /// False after `#include SOME_MACRO`, or a flag that names a header or a folder.
  bool headers_are_known = true;

  /// The file, its headers and the missing ones: what to watch.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;

  /// Whether the identifier is in its code or its headers', comments and strings aside.
  [[nodiscard]] bool mentions(std::string_view identifier) const;

  /// With its headers and defines, for the readers in source/.
  [[nodiscard]] PreprocessedSource preprocessed(bool for_cuda = true) const;
};

/// Refuses a file over max_source_bytes before reading it, and one that is not text.
KernelSource load_source(const std::filesystem::path& file, const CompileOptions& options = {});

/// For text that is already in memory. `file` need not exist.
KernelSource make_source(const std::filesystem::path& file, std::string_view text,
                         const CompileOptions& options = {});

/// A `#line` directive, and a newline, that gives the next line this place.
std::string line_directive(const std::filesystem::path& file, int line);

}  // namespace ks
