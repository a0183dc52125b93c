#include "plain/declarator.hpp"

#include <algorithm>
#include <set>

#include "source/declarations.hpp"

namespace ks::plain {
namespace {

bool is_noise(const Token& token) {
  static const std::set<std::string_view> words{
      "__restrict__", "__restrict",  "restrict",         "volatile", "register",
      "static",       "extern",      "inline",           "mutable",  "struct",
      "class",        "enum",        "typename",         "typedef",  "__device__",
      "__constant__", "__managed__", "__grid_constant__"};
  return words.contains(token.text);
}

bool is_type_keyword(const Token& token) {
  static const std::set<std::string_view> words{"const",  "unsigned", "signed", "char",
                                                "short",  "int",      "long",   "float",
                                                "double", "bool",     "void"};
  return words.contains(token.text);
}

/// The index of the last token of an attribute that starts at `at`; else `at`.
std::size_t end_of_attribute(Tokens tokens, std::size_t at) {
  if (at + 1 == tokens.size()) return at;
  if (tokens[at] == "[" && tokens[at + 1] == "[") return closing_bracket(tokens, at);
  return is_attribute(tokens[at]) && tokens[at + 1] == "(" ? closing_bracket(tokens, at + 1) : at;
}

/// Whether the last token is the declared name, and not the end of the type.
bool ends_with_name(const TokenList& tokens) {
  if (tokens.size() < 2 || tokens.back().kind != TokenKind::identifier ||
      is_type_keyword(tokens.back()) || tokens[tokens.size() - 2] == "::") {
    return false;
  }
  return std::any_of(tokens.begin(), tokens.end() - 1,
                     [](auto& token) { return token != "const"; });
}

}  // namespace

Declarator read_declarator(Tokens tokens) {
  Declarator declarator;
  if (!tokens.empty()) declarator.place = tokens.front();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (const std::size_t end = end_of_attribute(tokens, at); end != at) {
      at = end;
    } else if (token == "=" || token == "{") {
      declarator.initialiser.assign(tokens.begin() + at + (token == "=" ? 1 : 0), tokens.end());
      break;
    } else if (token == "[") {
      const std::size_t close = closing_bracket(tokens, at);
      declarator.extents.emplace_back(tokens.begin() + at + 1, tokens.begin() + close);
      at = close;
    } else if (!is_noise(token)) {
      declarator.type.push_back(token);
    }
  }
  if (ends_with_name(declarator.type)) {
    declarator.place = declarator.type.back();
    declarator.name = declarator.place.text;
    declarator.type.pop_back();
  }
  return declarator;
}

std::vector<Declarator> read_declarators(Tokens declaration) {
  std::vector<Declarator> declarators;
  TokenList shared;  // the first one's type, up to its *
  for (const Tokens part : split_arguments(declaration)) {
    TokenList whole = shared;
    whole.insert(whole.end(), part.begin(), part.end());
    declarators.push_back(read_declarator(whole));
    const TokenList& type = declarators.front().type;
    shared.assign(type.begin(), std::ranges::find(type, "*", &Token::text));
  }
  return declarators;
}

std::vector<Tokens> split_members(Tokens body) {
  std::vector<Tokens> members;
  while (!body.empty()) {
    if (body.size() > 1 && body[1] == ":") {
      body = body.subspan(2);
    } else if (const Tokens member = take_declaration(body); !member.empty()) {
      members.push_back(member);
    }
  }
  return members;
}

std::size_t closing_angle(Tokens tokens, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    if (is_opening(tokens[at])) {
      at = closing_bracket(tokens, at);
    } else if (tokens[at] == "<") {
      ++depth;
    } else if (tokens[at] == ">" || tokens[at] == ">>") {
      depth -= static_cast<int>(tokens[at].text.size());
      if (depth <= 0) return at;
    }
  }
  return tokens.size();
}

std::vector<Tokens> split_arguments(Tokens tokens) {
  std::vector<Tokens> parts;
  std::size_t start = 0;
  bool in_value = false;  // where a < is a comparison
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == ",") {
      parts.push_back(tokens.subspan(start, at - start));
      start = at + 1;
      in_value = false;
    } else if (tokens[at] == "=") {
      in_value = true;
    } else if (is_opening(tokens[at])) {
      at = closing_bracket(tokens, at);
    } else if (tokens[at] == "<" && !in_value) {
      at = closing_angle(tokens, at);
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::vector<Declarator> take_template_head(Tokens& declaration) {
  std::vector<Declarator> parameters;
  if (declaration.size() < 3 || declaration[0] != "template" || declaration[1] != "<") return {};
  const std::size_t close = closing_angle(declaration, 1);
  for (const Tokens part : split_arguments(declaration.subspan(2, close - 2))) {
    Declarator& parameter = parameters.emplace_back(read_declarator(part));
    if (parameter.name.empty()) parameter.name = spell(parameter.type);  // `typename T`
  }
  declaration = declaration.subspan(std::min(close + 1, declaration.size()));
  return parameters;
}

TemplateName read_template_name(Tokens tokens) {
  const std::size_t open = find_outside_brackets(tokens, {"<"});
  TemplateName name{.name = spell(tokens.first(open)), .has_brackets = open < tokens.size()};
  if (!name.has_brackets) return name;
  const std::size_t close = closing_angle(tokens, open);
  TokenList inside(tokens.begin() + open + 1, tokens.begin() + close);
  if (close < tokens.size() && tokens[close] == ">>") inside.push_back({.text = ">"});
  for (const Tokens part : split_arguments(inside)) {
    name.arguments.emplace_back(part.begin(), part.end());
  }
  return name;
}

Substitution::Substitution(const std::vector<Declarator>& parameters,
                           const std::vector<TokenList>& arguments) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    values_[parameters[i].name] =
        i < arguments.size() ? arguments[i] : apply(parameters[i].initialiser);
  }
}

TokenList Substitution::apply(Tokens tokens) const {
  TokenList result;
  for (const Token& token : tokens) {
    if (const auto value = values_.find(token.text); value != values_.end()) {
      result.insert(result.end(), value->second.begin(), value->second.end());
    } else {
      result.push_back(token);
    }
  }
  return result;
}

std::string unqualified(const std::string& name) {
  const std::size_t colons = name.rfind("::");
  return colons == std::string::npos ? name : name.substr(colons + 2);
}

}  // namespace ks::plain
