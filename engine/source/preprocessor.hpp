#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/lexer.hpp"

namespace ks {

struct SourceFile {
  std::string name;
  std::string text;
};

struct PreprocessOptions {
  std::vector<std::string> defines;  // "NAME" or "NAME=VALUE"
  /// Finds a header, given as written (with its quotes or <>), for the file that includes it.
  /// One that is not found is passed over.
  std::function<std::optional<SourceFile>(const std::string& header, const std::string& includer)>
      find_header;
};

struct PreprocessedSource {
  struct File {
    std::string name;
    std::vector<Comment> comments;
  };

  std::vector<Token> tokens;  // what a macro gives has the place of the macro's use
  std::vector<File> files;    // the source itself comes first
  std::map<std::string, std::vector<Token>> macros;  // without arguments; expanded at the end

  /// "file:line"
  [[nodiscard]] std::string place(const Token& token) const;
};

/// Enough of the preprocessor to read declarations: #if, #include (each header once) and macros.
/// Where only the compiler can decide a condition, such as one on
/// __CUDA_ARCH__, all its branches are kept and their tokens are marked doubtful.
PreprocessedSource preprocess(std::string_view source, std::string_view file_name,
                              const PreprocessOptions& options = {});

}  // namespace ks
