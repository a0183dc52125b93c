#include "ui/code_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "core/text.hpp"
#include "ui/widgets.hpp"
#include "ui/window_terms.hpp"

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

/// Between the line's number and its code.
constexpr int share_columns = 11;
constexpr int sample_columns = 20;

/// A percentage on a bar, and a word after it.
void draw_share(const char* kind, int line, float share, const std::string& word, ImU32 tint,
                ImVec2 pen, float height) {
  const float column = ImGui::CalcTextSize("0").x;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(pen, {pen.x + column * 6 * share, pen.y + height - em(0.14F)},
                     with_alpha(tint, 0.45F));
  const std::string percent = fmt::format("{:5.1f}%", 100 * share);
  list.AddText(pen, share >= 0.05F ? color::text : color::muted, percent.c_str());
  list.AddText({pen.x + column * 7, pen.y}, color::warning, word.c_str());
  landmark(kind, std::to_string(line), trim(percent + " " + word));
}

void draw_gutter(const LineNote& note, int line, bool has_shares, ImVec2 pen, float height) {
  if (note.share) {
    draw_share("share", line, static_cast<float>(*note.share), note.is_double ? "f64" : "",
               color::accent, pen, height);
  }
  if (!note.sampled_share) return;
  if (has_shares) pen.x += ImGui::CalcTextSize("0").x * (share_columns + 0.5F);
  draw_share("samples", line, static_cast<float>(*note.sampled_share), note.stall.substr(0, 12),
             keyword_color, pen, height);
}

/// After the code, or over its end where the pane is too narrow for both.
void draw_values(const LineNote& note, int line, ImVec2 pen, float height) {
  const std::string& words = note.alarm.empty() ? note.values : note.alarm;
  if (words.empty()) return;
  const float width = ImGui::CalcTextSize(words.c_str()).x;
  const float pane = ImGui::GetWindowWidth();
  const float right = ImGui::GetWindowPos().x + pane;
  const float last_start = right - std::min(width + em(1.4F), 3 * pane / 4);
  const bool covers_code = pen.x > last_start;
  pen.x = std::min(pen.x + em(1.2F), last_start);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled({pen.x - em(0.35F), pen.y},
                     {covers_code ? right : pen.x + width + em(0.35F), pen.y + height - em(0.14F)},
                     color::raised, em(0.2F));
  list.AddText(pen, note.alarm.empty() ? color::accent : color::error, words.c_str());
  landmark(note.alarm.empty() ? "value" : "alarm", std::to_string(line), words);
}

void note_tooltip(const LineNote& note) {
  std::string words = note.alarm.empty() ? note.details : note.alarm + "\n" + note.details;
  if (note.is_double) {
    words.insert(0, "This runs in double precision, which most GPUs are many times slower at.\n");
  }
  tooltip(trim(words));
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
      rows_.push_back({for_display(in_window_terms(mark.message)), number, mark.severity, true});
      if (first == marks.end() || &mark != &*first) continue;
      line_ = number;
      row_to_show_ = static_cast<int>(index);
    }
  }
}

void CodeText::mark_changes(const CodeText& other) {
  std::set<std::string_view> known;
  for (const Row& row : other.rows_) known.insert(row.text);
  for (Row& row : rows_) row.is_changed = !known.contains(row.text);
  const auto first = std::ranges::find_if(rows_, &Row::is_changed);
  row_to_show_ = first != rows_.end() ? static_cast<int>(first - rows_.begin()) : 0;
}

void CodeText::turn_to(int line) {
  const auto row = std::ranges::find(rows_, line, &Row::line);
  if (row == rows_.end()) return;
  row_to_show_ = static_cast<int>(row - rows_.begin());
  scrolls_only_if_hidden_ = true;
}

bool CodeText::draw_row(const Row& row, float height, const LineNotes& notes) {
  static const LineNote none;
  const auto found = notes.lines.find(row.line);
  const LineNote& note = found != notes.lines.end() && !row.is_message ? found->second : none;
  const int gutter_columns =
      7 + (notes.has_shares ? share_columns : 0) + (notes.has_samples ? sample_columns : 0);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float column = ImGui::CalcTextSize("0").x;
  const float right = ImGui::GetWindowPos().x + ImGui::GetWindowWidth();
  ImGui::Dummy({std::max(column * static_cast<float>(row.text.size() + gutter_columns + 1),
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
  } else if (!note.alarm.empty() || note.is_present) {
    list.AddRectFilled(at, {right, at.y + height},
                       with_alpha(note.is_present ? color::accent : color::error, 0.15F));
  } else if (row.is_changed) {
    list.AddRectFilled(at, {right, at.y + height}, with_alpha(color::accent, 0.12F));
    list.AddRectFilled(at, {at.x + em(0.18F), at.y + height}, color::accent);
    landmark("changed", std::to_string(row.line), row.text);
  } else if (picked_ && row.line == line_) {
    list.AddRectFilled(at, {right, at.y + height}, color::raised);
  }
  ImVec2 pen{at.x + column * static_cast<float>(gutter_columns), at.y + std::round(em(0.07F))};
  if (row.is_message) {
    list.AddText(pen, tint, row.text.c_str());
  } else {
    list.AddText({at.x, pen.y}, row.mark ? tint : with_alpha(color::muted, 0.6F),
                 fmt::format("{:5}", row.line).c_str());
    draw_gutter(note, row.line, notes.has_shares, {at.x + column * 6, pen.y}, height);
    const float alpha = notes.dims_unreached && !note.is_reached ? 0.42F : 1;
    for_each_piece(row.text, row.starts_in_comment, [&](std::string_view piece, bool comment) {
      const char* begin = std::to_address(piece.begin());
      const char* end = std::to_address(piece.end());
      list.AddText(pen, with_alpha(comment ? comment_color : color_of(piece), alpha), begin, end);
      pen.x += ImGui::CalcTextSize(begin, end).x;
    });
    draw_values(note, row.line, pen, height);
  }
  const bool opens = ImGui::IsItemHovered() && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
  note_tooltip(note);
  return opens;
}

bool CodeText::draw(const char* id, const LineNotes& notes) {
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
        opened = draw_row(rows_[i], height, notes) || opened;
      }
    }
    ImGui::PopStyleVar();
    if (const auto row = std::exchange(row_to_show_, std::nullopt)) {
      const float top = height * static_cast<float>(*row);
      const float below_view = ImGui::GetScrollY() + ImGui::GetWindowHeight() - 2 * height;
      const bool is_hidden = top < ImGui::GetScrollY() || top > below_view;
      if (!std::exchange(scrolls_only_if_hidden_, false) || is_hidden) {
        ImGui::SetScrollY(std::max(0.0F, top - ImGui::GetWindowHeight() / 3));
      }
    }
  }
  ImGui::EndChild();
  return opened;
}

}  // namespace ks::ui
