// The pieces of C++ declarations that kernels, structs and variables have in common.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "source/lexer.hpp"

namespace ks::plain {

using TokenList = std::vector<Token>;

/// One argument, member or variable: `const float* __restrict__ weights[4] = ...`.
struct Declarator {
  std::string name;  // empty for an argument without one
  TokenList type;    // with const and *, but without other qualifiers and attributes
  std::vector<TokenList> extents;
  TokenList initialiser;
  Token place;
};

Declarator read_declarator(Tokens tokens);

/// `float a, *b` declares two.
std::vector<Declarator> read_declarators(Tokens declaration);

/// The declarations between a class's braces, without `public:` and its like. None is empty.
std::vector<Tokens> split_members(Tokens body);

/// As split_at_commas(), but a comma between a template's < and > does not count.
std::vector<Tokens> split_arguments(Tokens tokens);

/// The index of the > or >> that closes the < at `open`, or the size.
std::size_t closing_angle(Tokens tokens, std::size_t open);

/// Takes `template <...>` off the front of a declaration, and gives its parameters.
std::vector<Declarator> take_template_head(Tokens& declaration);

/// `blur<float, 3>`, cut at its angle brackets.
struct TemplateName {
  std::string name;
  std::vector<TokenList> arguments;
  bool has_brackets = false;
};

TemplateName read_template_name(Tokens tokens);

/// What stands for each of a template's parameters, in one of its instances.
class Substitution {
 public:
  Substitution() = default;
  Substitution(const std::vector<Declarator>& parameters, const std::vector<TokenList>& arguments);

  [[nodiscard]] TokenList apply(Tokens tokens) const;

 private:
  std::map<std::string, TokenList> values_;
};

/// "a::b::c" gives "c".
std::string unqualified(const std::string& name);

}  // namespace ks::plain
