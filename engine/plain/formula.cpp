#include "plain/formula.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "plain/options.hpp"

namespace ks::plain {
namespace {

std::vector<std::string> variables_of(Formula::Scope scope) {
  std::vector<std::string> names{"w", "h", "input_w", "input_h"};
  if (scope == Formula::Scope::launch) {
    names.insert(names.end(),
                 {"time", "frame", "mouse_x", "mouse_y", "mouse_down", "step", "block_x", "block_y",
                  "pitch", "stride", "input_pitch", "input_stride"});
  }
  return names;
}

}  // namespace

Formula::Formula(const std::string& text, const Outline& outline, Scope scope) : text_(text) {
  std::vector<std::string> names = variables_of(scope);
  for (const Token& token : lex(text).tokens) {
    if (token.kind != TokenKind::identifier || std::ranges::count(names, token.text) > 0) continue;
    if (const auto value = outline.constant(token.text)) {
      constants_[token.text] = *value;
      names.push_back(token.text);
    }
  }
  for (const std::string& part : split_outside_parentheses(text)) parts_.emplace_back(part, names);
}

bool Formula::uses(std::string_view variable) const {
  return std::ranges::any_of(parts_, [&](const Expression& part) { return part.uses(variable); });
}

double Formula::evaluate(const Expression::Variables& values, std::size_t part) const {
  if (constants_.empty()) return parts_.at(part).evaluate(values);
  Expression::Variables all = constants_;
  all.insert(values.begin(), values.end());
  return parts_.at(part).evaluate(all);
}

std::size_t Formula::count(const Expression::Variables& values, std::string_view what, double low,
                           double high, std::size_t part) const {
  // Without the allowance, 0.1 * 30 would round up to 4.
  const double value = std::ceil(evaluate(values, part) - 1e-9) + 0.0;
  if (value < low || value > high) {
    fail_usage("{} must be {:.0f} to {:.0f}, and '{}' gives {:.0f}", what, low, high,
               parts_[part].text(), value);
  }
  return static_cast<std::size_t>(value);
}

}  // namespace ks::plain
