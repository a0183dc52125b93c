#include "ui/code_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "source/text.hpp"
#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

constexpr std::size_t max_columns = 500;
constexpr ImU32 comment_color = IM_COL32(118, 129, 148, 255);
constexpr ImU32 keyword_color = IM_COL32(128, 176, 250, 255);
constexpr ImU32 literal_color = IM_COL32(226, 190, 134, 255);

bool is_word_part(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}

ImU32 color_of(std::string_view word) {
  static const std::set<std::string_view> keywords{
      "auto",     "bool",     "break",  "case",   "char",     "class",  "const",    "constexpr",
      "continue", "default",  "do",     "double", "else",     "enum",   "extern",   "false",
      "float",    "for",      "half",   "if",     "inline",   "int",    "long",     "namespace",
      "return",   "short",    "sizeof", "static", "struct",   "switch", "template", "true",
      "typedef",  "typename", "uchar",  "uint",   "unsigned", "using",  "void",     "while"};
  if (std::isdigit(static_cast<unsigned char>(word[0])) != 0 || word[0] == '"') {
    return literal_color;
  }
  if (word[0] == '#' || (word.starts_with("__") && word.ends_with("__"))) return color::accent;
  if (word.back() >= '2' && word.back() <= '4') word.remove_suffix(1);  // float4 and its like
  return keywords.contains(word) ? keyword_color : color::text;
}

/// Calls `take(piece, is_comment)` along the line. Returns whether it ends inside a block comment.
template <typename Take>
bool for_each_piece(std::string_view line, bool in_comment, Take take) {
  while (!line.empty()) {
    std::size_t length = 1;
    const bool opens = !in_comment && line.starts_with("/*");
    const bool comment = in_comment || opens || line.starts_with("//");
    if (in_comment || opens) {
      const std::size_t end = line.find("*/", opens ? 2 : 0);
      in_comment = end == std::string_view::npos;
      length = in_comment ? line.size() : end + 2;
    } else if (comment) {
      length = line.size();
    } else if (line[0] == '"') {
      while (length < line.size() && line[length] != '"') length += line[length] == '\\' ? 2 : 1;
      length = std::min(length + 1, line.size());
    } else if (is_word_part(line[0]) || line[0] == '#') {
      const bool number = std::isdigit(static_cast<unsigned char>(line[0])) != 0;
      while (length < line.size() &&
             (is_word_part(line[length]) || (number && line[length] == '.'))) {
        ++length;
      }
    }
    take(line.substr(0, length), comment);
    line.remove_prefix(length);
  }
  return in_comment;
}

std::string for_display(std::string_view line) {
  std::string shown;
  for (const char c : line.substr(0, max_columns)) {
    if (c == '\t') {
      shown.append(4 - shown.size() % 4, ' ');
    } else if (c != '\r') {
      shown += c;
    }
  }
  return line.size() > max_columns ? shown + "…" : shown;
}

}  // namespace

CodeText::CodeText(std::string_view text, std::span<const Diagnostic> marks) {
  if (text.empty()) return;
  if (text.ends_with('\n')) text.remove_suffix(1);
  const auto lines = split(text, text.find('\n') == std::string_view::npos ? '\r' : '\n');
  const int count = static_cast<int>(lines.size());
  auto first = std::ranges::find(marks, Diagnostic::Severity::error, &Diagnostic::severity);
  bool in_comment = false;
  for (int number = 1; number <= count; ++number) {
    const std::size_t index = rows_.size();
    rows_.push_back({for_display(lines[number - 1]), number, std::nullopt, false, in_comment});
    in_comment = for_each_piece(lines[number - 1], in_comment, [](std::string_view, bool) {});
    for (const Diagnostic& mark : marks) {
      if (std::clamp(mark.line, 1, count) != number) continue;
      if (rows_[index].mark != Diagnostic::Severity::error) rows_[index].mark = mark.severity;
      rows_.push_back({for_display(mark.message), number, mark.severity, true});
      if (first == marks.end() || &mark != &*first) continue;
      line_ = number;
      row_to_show_ = static_cast<int>(index);
    }
  }
}

bool CodeText::draw_row(const Row& row, float height) {
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float column = ImGui::CalcTextSize("0").x;
  const float right = ImGui::GetWindowPos().x + ImGui::GetWindowWidth();
  ImGui::Dummy({std::max(column * static_cast<float>(row.text.size() + 8),
                         right - at.x - ImGui::GetScrollX() - em(1.2F)),
                height});
  if (row.is_message) landmark("mark", std::to_string(row.line), row.text);
  if (!row.is_message) landmark("line", std::to_string(row.line), row.text);
  if (ImGui::IsItemClicked()) {
    line_ = row.line;
    picked_ = true;
  }

  ImDrawList& list = *ImGui::GetWindowDrawList();
  const ImU32 tint = row.mark == Diagnostic::Severity::error ? color::error : color::warning;
  if (row.mark) {
    list.AddRectFilled(at, {right, at.y + height},
                       with_alpha(tint, row.is_message ? 0.08F : 0.17F));
    list.AddRectFilled(at, {at.x + em(0.18F), at.y + height}, tint);
  } else if (picked_ && row.line == line_) {
    list.AddRectFilled(at, {right, at.y + height}, color::raised);
  }
  ImVec2 pen{at.x + column * 7, at.y + std::round(em(0.07F))};
  if (row.is_message) {
    list.AddText(pen, tint, row.text.c_str());
  } else {
    list.AddText({at.x, pen.y}, row.mark ? tint : with_alpha(color::muted, 0.6F),
                 fmt::format("{:5}", row.line).c_str());
    for_each_piece(row.text, row.starts_in_comment, [&](std::string_view piece, bool comment) {
      const char* begin = std::to_address(piece.begin());
      const char* end = std::to_address(piece.end());
      list.AddText(pen, comment ? comment_color : color_of(piece), begin, end);
      pen.x += ImGui::CalcTextSize(begin, end).x;
    });
  }
  return ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
}

bool CodeText::draw(const char* id) {
  bool opened = false;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, color::backdrop);
  ImGui::BeginChild(id, {}, 0, ImGuiWindowFlags_HorizontalScrollbar);
  ImGui::PopStyleColor();
  {
    const UseFont font(Font::code);
    const float height = std::round(ImGui::GetTextLineHeight() + em(0.15F));
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0, 0});
    ImGuiListClipper visible;
    for (visible.Begin(static_cast<int>(rows_.size()), height); visible.Step();) {
      for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
        opened = draw_row(rows_[i], height) || opened;
      }
    }
    ImGui::PopStyleVar();
    if (const auto row = std::exchange(row_to_show_, std::nullopt)) {
      ImGui::SetScrollY(std::max(0.0F, height * *row - ImGui::GetWindowHeight() / 3));
    }
  }
  ImGui::EndChild();
  return opened;
}

}  // namespace ks::ui
