#include "source/declarations.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ks {
namespace {

constexpr std::size_t max_namespace_depth = 200;

bool is_qualifier(const Token& token) {
  return token == "const" || token == "constexpr" || token == "static" || token == "inline" ||
         token == "volatile" || token == "mutable" || token == "enum" || token == "typedef" ||
         token == "__device__" || token == "__constant__";
}

/// Looks for "a::b::c", then "b::c", then "c".
template <typename Map>
const typename Map::mapped_type* find_unqualified(const Map& map, std::string name) {
  while (!map.contains(name)) {
    const std::size_t colons = name.find("::");
    if (colons == std::string::npos) return nullptr;
    name.erase(0, colons + 2);
  }
  return &map.at(name);
}

/// What is inside `{...}`, `float4{...}`, `float4(...)` or `make_float4(...)`.
std::optional<Tokens> listed_components(const Declarations& known, ValueType type, Tokens tokens) {
  const std::size_t open = find_outside_brackets(tokens, {"{", "("});
  if (closing_bracket(tokens, open) + 1 != tokens.size()) return std::nullopt;
  std::string maker = spell(tokens.first(open));
  if (maker.starts_with("make_")) maker.erase(0, 5);
  const auto made = known.find_type(maker);
  const bool makes_type = open == 0 ? tokens[0] == "{" : made && made->value == type;
  if (!makes_type) return std::nullopt;
  return tokens.subspan(open + 1, tokens.size() - open - 2);
}

}  // namespace

bool is_attribute(const Token& token) {
  return token == "__launch_bounds__" || token == "__cluster_dims__" || token == "__maxnreg__" ||
         token == "__attribute__" || token == "__align__" || token == "alignas" ||
         token == "noexcept";
}

Tokens take_declaration(Tokens& tokens) {
  bool has_arguments = false;
  bool has_value = false;
  bool sets_members = false;  // a constructor's `: x{0}` is not yet its body
  std::size_t end = 0;
  for (; end < tokens.size() && tokens[end] != ";"; ++end) {
    const Token& token = tokens[end];
    const Token& before = tokens[end > 0 ? end - 1 : 0];
    has_value = has_value || (token == "=" && before != "operator" && tokens[0] != "template");
    sets_members = sets_members || (token == ":" && (before == ")" || before == "noexcept"));
    if (!is_opening(token)) continue;
    has_arguments = has_arguments || (token == "(" && !is_attribute(before));
    end = closing_bracket(tokens, end);
    const bool is_body = token == "{" && (!sets_members || before == ")" || before == "}");
    if (is_body && has_arguments && !has_value && end < tokens.size()) {
      const Tokens function = tokens.first(end + 1);
      tokens = tokens.subspan(end + 1);
      return function;
    }
  }
  const Tokens declaration = tokens.first(std::min(end, tokens.size()));
  tokens = tokens.subspan(std::min(end + 1, tokens.size()));
  return declaration;
}

std::vector<ScopedDeclaration> split_file(Tokens tokens) {
  std::vector<ScopedDeclaration> declarations;
  std::vector<std::string> scopes{""};
  while (!tokens.empty()) {
    if (tokens.size() > 1 && tokens[0] == "inline" && tokens[1] == "namespace") {
      tokens = tokens.subspan(1);
    }
    const bool linkage = tokens.size() > 2 && tokens[0] == "extern" && tokens[2] == "{";
    if (tokens[0] == "namespace" || linkage) {
      const std::size_t open = find_outside_brackets(tokens, {"{", ";"});
      if (open == tokens.size() || scopes.size() > max_namespace_depth) break;
      const std::string name =
          linkage || open == 1 ? "" : spell(tokens.subspan(1, open - 1)) + "::";
      if (tokens[open] == "{") scopes.push_back(scopes.back() + name);
      tokens = tokens.subspan(open + 1);
    } else if (tokens[0] == "}") {
      if (scopes.size() > 1) scopes.pop_back();
      tokens = tokens.subspan(1);
    } else if (const Tokens declaration = take_declaration(tokens); !declaration.empty()) {
      declarations.push_back({declaration, scopes.back()});
    }
  }
  return declarations;
}

std::vector<Variable> read_variables(Tokens declaration) {
  std::vector<Variable> variables;
  std::vector<Token> type;
  for (const Tokens part : split_at_commas(declaration)) {
    const std::size_t end = find_outside_brackets(part, {"=", "{"});
    for (const Token& token : part.first(end)) {
      if (token == "[") fail("it is an array");
      if (token == "*" || token == "&") fail("it is a pointer or a reference");
      if (token == ":") fail("it is a bit field");
      if (token.kind != TokenKind::identifier && token != "::") fail("it is not a plain variable");
    }
    if (end == 0 || (end == 1) == variables.empty()) fail("it is not a plain variable");
    std::ranges::remove_copy_if(part.first(end - 1), std::back_inserter(type), is_qualifier);
    const bool assigned = end < part.size() && part[end] == "=";
    variables.push_back({spell(type), &part[end - 1], part.subspan(assigned ? end + 1 : end),
                         part.subspan(end - 1)});
  }
  return variables;
}

void Declarations::learn(Tokens declaration) {
  if (declaration.size() < 3) return;
  const auto alias = [&](const Token& name, const std::string& spelling) {
    if (const auto type = find_type(spelling)) types_[name.text] = *type;
  };
  try {
    if (std::ranges::any_of(declaration, &Token::doubtful)) return;
    if (declaration[0] == "enum" || (declaration[0] == "typedef" && declaration[1] == "enum")) {
      learn_enum(declaration);
    } else if (declaration[0] == "using" && declaration[2] == "=") {
      alias(declaration[1], spell(declaration.subspan(3)));
    } else if (declaration[0] == "typedef") {
      for (const Variable& name : read_variables(declaration)) alias(*name.name, name.type);
    } else if (has_outside_brackets(declaration, {"const", "constexpr"})) {
      learn_constants(declaration);
    }
  } catch (const Error&) {
    return;  // most of a file is none of our business; a use of this name will say it is unknown
  }
}

void Declarations::learn_macros(const PreprocessedSource& source) {
  for (const auto& [name, body] : source.macros) {
    std::vector<Token> declaration = lex("constexpr auto " + name + " =").tokens;
    declaration.insert(declaration.end(), body.begin(), body.end());
    learn(declaration);
  }
}

void Declarations::learn_enum(Tokens declaration) {
  const std::size_t open = find_outside_brackets(declaration, {"{"});
  const std::size_t close = closing_bracket(declaration, open);
  if (close == declaration.size()) return;
  const std::size_t colon = find_outside_brackets(declaration.first(open), {":"});
  const bool scoped = declaration[1] == "class" || declaration[1] == "struct";
  const bool is_typedef = declaration[0] == "typedef";
  const std::string name = (is_typedef ? declaration.back() : declaration[colon - 1]).text;

  Type type{{Scalar::int32}};
  if (colon < open) {
    const auto base = find_type(spell(declaration.subspan(colon + 1, open - colon - 1)));
    if (!base) return;
    type.value = base->value;
  }
  // Inside the braces, the names need no prefix.
  std::map<std::string, Number> inside;
  const auto find = [&](const std::string& used) -> std::optional<Number> {
    if (inside.contains(used)) return inside.at(used);
    return evaluate(lex(used).tokens);
  };
  double value = 0;
  for (const Tokens item : split_at_commas(declaration.subspan(open + 1, close - open - 1))) {
    if (item.empty()) return;
    if (item.size() > 2) value = Expression::constant(item.subspan(2), find).value;
    inside[item[0].text] = convert({value}, Scalar::int32);
    type.choices.push_back({item[0].text, static_cast<int>(value)});
    remember(name + "::" + item[0].text, {type.value, {value}});
    if (!scoped) remember(item[0].text, {type.value, {value}});
    ++value;
  }
  types_[name] = type;
}

void Declarations::learn_constants(Tokens declaration) {
  for (const Variable& variable : read_variables(declaration)) {
    if (variable.initialiser.empty()) continue;
    if (variable.type == "auto") {
      const Number number = evaluate(variable.initialiser);
      remember(variable.name->text, {{number.scalar}, {number.value}});
    } else if (const auto type = find_type(variable.type)) {
      remember(variable.name->text,
               {type->value, initial_value(type->value, variable.initialiser)});
    }
  }
}

void Declarations::remember(const std::string& name, const Constant& constant) {
  const auto [entry, is_new] = constants_.emplace(name, constant);
  if (!is_new && entry->second && entry->second->value != constant.value) entry->second.reset();
}

const Declarations::Constant* Declarations::find_constant(const std::string& name) const {
  const auto* found = find_unqualified(constants_, name);
  if (found == nullptr) return nullptr;
  if (!*found) fail("more than one constant is called '{}'", name);
  return &**found;
}

std::optional<Declarations::Type> Declarations::find_type(const std::string& spelling) const {
  if (const Type* type = find_unqualified(types_, spelling)) return *type;
  if (const auto value = find_value_type(spelling)) return Type{*value};
  return std::nullopt;
}

Number Declarations::evaluate(Tokens expression) const {
  return Expression::constant(expression, [&](const std::string& name) -> std::optional<Number> {
    const Constant* constant = find_constant(name);
    if (constant == nullptr || constant->type.components != 1) return std::nullopt;
    return Number{constant->value[0], constant->type.scalar};
  });
}

ControlValue Declarations::initial_value(ValueType type, Tokens initialiser) const {
  if (initialiser.empty()) return {};
  std::vector<Tokens> parts{initialiser};
  if (const auto listed = listed_components(*this, type, initialiser)) {
    parts = split_at_commas(*listed);
    const bool fits = initialiser.back() == "}" ? std::ssize(parts) <= type.components
                                                : std::ssize(parts) == type.components;
    if (!fits && !parts.empty()) fail("{} has {} components", type_name(type), type.components);
  } else if (type.components > 1) {
    const Constant* constant = find_constant(spell(initialiser));
    if (constant != nullptr && constant->type == type) return constant->value;
    fail("write it as {{...}} or make_{}(...)", type_name(type));
  }
  ControlValue value{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    value.at(i) = convert(evaluate(parts[i]), type.scalar).value;
    if (!can_hold(type.scalar, value.at(i))) {
      fail("it is too large for {}", type_name(type));
    }
  }
  return value;
}

}  // namespace ks
