#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "compile/diagnostics.hpp"

namespace ks::ui {

/// Numbered, coloured lines of code to read, with the compiler's messages under their lines.
class CodeText {
 public:
  CodeText() = default;
  explicit CodeText(std::string_view text, std::span<const Diagnostic> marks = {});

  /// Fills the rest of the window. Returns whether a line was double-clicked.
  bool draw(const char* id);

  [[nodiscard]] bool empty() const { return rows_.empty(); }
  /// The line that was clicked, or else the first that is marked, or else 1.
  [[nodiscard]] int line() const { return line_; }

 private:
  struct Row {
    std::string text;
    int line = 0;
    std::optional<Diagnostic::Severity> mark;
    bool is_message = false;
    bool starts_in_comment = false;
  };

  bool draw_row(const Row& row, float height);

  std::vector<Row> rows_;
  int line_ = 1;
  std::optional<int> row_to_show_;
  bool picked_ = false;
};

}  // namespace ks::ui
