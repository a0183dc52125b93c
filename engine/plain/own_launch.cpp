#include "plain/own_launch.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ks::plain {
namespace {

/// The file's constants, and those that a function has declared in `before`.
Declarations known_after(const Outline& outline, Tokens before) {
  Declarations known = outline.known;
  for (std::size_t at = 0; at < before.size(); ++at) {
    if (before[at] != "const" && before[at] != "constexpr") continue;
    Tokens rest = before.subspan(at);
    known.learn(take_declaration(rest));
  }
  return known;
}

/// What the variable was last given in `before`: "(16, 16)", "{16, 16}" or "dim3(16, 16)".
Tokens value_of(const Token& variable, Tokens before) {
  for (std::size_t at = before.size() - 1; at-- > 0;) {
    if (before[at] != variable.text) continue;
    const Tokens rest = before.subspan(at + 1);
    if (rest[0] == ".") {
      if (rest.size() > 2 && rest[2] == "=") fail("it is set member by member");
    } else if (rest[0] == "(" || rest[0] == "{" || rest[0] == "=") {
      const std::size_t start = rest[0] == "=" ? 1 : 0;
      return rest.first(find_outside_brackets(rest, {";", ","})).subspan(start);
    }
  }
  return {&variable, 1};
}

Size read_block(const Outline& outline, Tokens block, Tokens before) {
  if (block.size() == 1 && block[0].kind == TokenKind::identifier)
    block = value_of(block[0], before);
  if (!block.empty() && block[0] == "dim3") block = block.subspan(1);
  if (!block.empty() && (block[0] == "(" || block[0] == "{") &&
      closing_bracket(block, 0) + 1 == block.size()) {
    block = block.subspan(1, block.size() - 2);
  }
  const Declarations known = known_after(outline, before);
  std::vector<double> sides;
  for (const Tokens side : split_at_commas(block)) sides.push_back(known.evaluate(side).value);
  if (sides.empty()) fail("it has no size");
  sides.resize(3, 1);
  if (sides[0] < 1 || sides[1] < 1 || sides[2] != 1 || sides[0] * sides[1] > 1024)
    fail("it is no 2D block");
  return {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

}  // namespace

std::optional<Size> own_block(const Outline& outline, const std::string& kernel) {
  const std::string name = unqualified(kernel.substr(0, kernel.find('<')));
  for (const auto& [function, tokens] : outline.functions) {
    const Tokens body = tokens;
    for (std::size_t at = 0; at + 1 < body.size(); ++at) {
      if (body[at] != name) continue;
      const std::size_t open = body[at + 1] == "<" ? closing_angle(body, at + 1) + 1 : at + 1;
      if (open + 1 >= body.size() || body[open] != "<<" || body[open + 1] != "<") continue;
      const Tokens rest = body.subspan(open + 2);
      const std::vector<Tokens> shape =
          split_at_commas(rest.first(find_outside_brackets(rest, {">>"})));
      try {
        if (shape.size() > 1) return read_block(outline, shape[1], body.first(open));
      } catch (const Error&) {
        continue;  // it is only known at run time
      }
    }
  }
  return std::nullopt;
}

}  // namespace ks::plain
