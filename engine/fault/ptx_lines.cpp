#include "fault/ptx_lines.hpp"

#include "source/text.hpp"

namespace ks {
namespace {

constexpr int max_inline_depth = 256;  // a function can be inlined into itself

/// The numbers that the text begins with, as in "2 50 3, function_name".
std::array<int, 3> leading_numbers(std::string_view text) {
  std::array<int, 3> numbers{};
  for (int& number : numbers) {
    text = trim(text);
    text = {std::from_chars(text.begin(), text.end(), number).ptr, text.end()};
  }
  return numbers;
}

/// Bytes beyond ASCII stand as octal escapes.
std::string quoted_name(std::string_view directive) {
  const std::size_t open = directive.find('"');
  const std::string_view text = directive.substr(open + 1, directive.rfind('"') - open - 1);
  std::string name;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\\' || at + 1 == text.size()) {
      name += text[at];
    } else if (const auto byte = read_exactly<unsigned char>(text.substr(at + 1, 3), 8)) {
      name += static_cast<char>(*byte);
      at += 3;
    } else {
      name += text[++at];
    }
  }
  return name;
}

}  // namespace

PtxLines::PtxLines(std::string_view ptx, std::span<const std::filesystem::path> users_files) {
  for (std::string_view line : split(ptx, '\n')) {
    line = trim(line);
    if (!line.starts_with(".file")) continue;
    const auto name = std::filesystem::path(quoted_name(line)).lexically_normal();
    File& file = files_[leading_numbers(line.substr(5))[0]];
    for (const std::filesystem::path& users : users_files) {
      if (users.lexically_normal() == name) file.users = users;
    }
    // Operators such as += reach whatever memory the user gives them.
    file.is_kernel_header = file.users.empty() && name.filename() != "vector_math.cuh" &&
                            contains(name.string(), "/include/kernelscope/");
  }
}

void PtxLines::move_to(std::string_view directive) {
  constexpr std::string_view marker = "inlined_at";
  place_ = leading_numbers(directive.substr(4));
  const std::size_t at = directive.find(marker);
  if (at == std::string_view::npos) {
    callers_.erase(place_);
  } else {
    callers_[place_] = leading_numbers(directive.substr(at + marker.size()));
  }
}

void PtxLines::locate(AccessSite& site) const {
  Place place = place_;
  for (int depth = 0; depth < max_inline_depth; ++depth) {
    if (const auto file = files_.find(place[0]); file != files_.end()) {
      site.in_kernel_header = site.in_kernel_header || file->second.is_kernel_header;
      if (!file->second.users.empty()) {
        site.file = file->second.users;
        site.line = place[1];
        return;
      }
    }
    const auto caller = callers_.find(place);
    if (caller == callers_.end()) return;
    place = caller->second;
  }
}

}  // namespace ks
