#include "plain/outline.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace ks::plain {
namespace {

/// Where a function's arguments open: at the last '(' after a name that is not an attribute.
std::optional<std::size_t> find_arguments(Tokens head) {
  std::optional<std::size_t> found;
  for (std::size_t at = 1; at < head.size(); ++at) {
    if (head[at] != "(") continue;
    if (head[at - 1].kind == TokenKind::identifier && !is_attribute(head[at - 1])) found = at;
    at = closing_bracket(head, at);
  }
  return found;
}

class OutlineReader {
 public:
  explicit OutlineReader(Outline& outline) : outline_(outline) {}

  void read(Tokens tokens) {
    for (const auto& [declaration, scope] : split_file(tokens)) {
      scope_ = scope;
      outline_.known.learn(declaration);
      read_declaration(declaration);
    }
  }

 private:
  void read_declaration(Tokens declaration) {
    // A macro with arguments and no ';' may stand before the declaration proper.
    const std::size_t keyword = find_outside_brackets(declaration, {"template"});
    if (keyword < declaration.size()) declaration = declaration.subspan(keyword);
    std::vector<Declarator> parameters = take_template_head(declaration);
    const std::size_t end = find_outside_brackets(declaration, {"{", "="});
    const Tokens head = declaration.first(end);
    if (head.empty()) return;
    const bool has_body = end < declaration.size() && declaration[end] == "{";
    if (const auto open = find_arguments(head)) {
      if (has_body) read_function(head, *open, declaration.subspan(end), std::move(parameters));
    } else if (has_body && !has_outside_brackets(head, {"enum"}) &&
               has_outside_brackets(head, {"struct", "class", "union"})) {
      read_record(declaration, end, std::move(parameters));
    } else if (head[0] == "using" && head.size() == 2 && end < declaration.size()) {
      outline_.aliases[head[1].text] = read_declarator(declaration.subspan(end + 1));
    } else if (head[0] == "typedef") {
      if (!has_body) read_aliases(declaration);
    } else {
      read_variables(declaration, head);
    }
  }

  void read_function(Tokens head, std::size_t open, Tokens body,
                     std::vector<Declarator> parameters) {
    const Token& name = head[open - 1];
    if (!has_outside_brackets(head, {"__global__"})) {
      TokenList& bodies = outline_.functions[name.text];
      bodies.insert(bodies.end(), body.begin(), body.end());
      return;
    }
    std::string qualified = name.text;
    for (std::size_t at = open - 1; at >= 2 && head[at - 1] == "::"; at -= 2) {
      qualified.insert(0, head[at - 2].text + "::");
    }
    const Tokens list = head.subspan(open + 1, closing_bracket(head, open) - open - 1);
    outline_.kernels.push_back({scope_ + qualified,
                                std::move(parameters),
                                read_arguments(list),
                                {body.begin(), body.end()},
                                name});
  }

  void read_record(Tokens declaration, std::size_t open, std::vector<Declarator> parameters) {
    const std::size_t close = closing_bracket(declaration, open);
    if (close == declaration.size()) return;
    const Tokens head = declaration.first(open);
    const Record record{std::move(parameters),
                        {head.begin(), head.end()},
                        {declaration.begin() + open + 1, declaration.begin() + close}};
    for (const Tokens member : split_members(record.body)) {
      if (member[0] == "enum") outline_.known.learn(member);
    }
    const std::size_t name_end = find_outside_brackets(head, {":", "final"});
    if (name_end > 1 && head[name_end - 1].kind == TokenKind::identifier) {
      outline_.records[head[name_end - 1].text] = record;
    }
    if (head[0] == "typedef" && close + 1 < declaration.size()) {
      outline_.records[declaration[close + 1].text] = record;
    }
  }

  void read_aliases(Tokens declaration) {
    for (Declarator& alias : read_declarators(declaration)) {
      if (alias.name != spell(alias.type)) outline_.aliases[alias.name] = alias;
    }
  }

  void read_variables(Tokens declaration, Tokens head) {
    const bool on_device =
        has_outside_brackets(head, {"__constant__", "__device__", "__managed__"});
    for (Declarator& variable : read_declarators(declaration)) {
      if (variable.name.empty()) continue;
      const TokenList& type = variable.type;
      if (type.size() > 1 && type[0] == "texture" && type[1] == "<" && !variable.place.doubtful &&
          !outline_.texture_reference) {
        outline_.texture_reference = variable.place;
      }
      if (has_outside_brackets(head, {"const", "constexpr"})) {
        outline_.constant_names.push_back(variable.name);
      }
      if (on_device) outline_.variables.push_back(std::move(variable));
    }
  }

  Outline& outline_;
  std::string scope_;
};

}  // namespace

std::optional<double> Outline::constant(const std::string& name) const {
  if (std::ranges::count(constant_names, name) == 0) return std::nullopt;
  try {
    return known.evaluate(lex(name).tokens).value;
  } catch (const Error&) {
    return std::nullopt;
  }
}

Outline read_outline(PreprocessedSource source) {
  Outline outline{std::move(source)};
  OutlineReader(outline).read(outline.source.tokens);
  outline.known.learn_macros(outline.source);
  for (const auto& [name, body] : outline.source.macros) outline.constant_names.push_back(name);
  std::ranges::stable_partition(outline.kernels,
                                [](const Signature& kernel) { return kernel.place.file == 0; });
  return outline;
}

std::vector<Declarator> read_arguments(Tokens list) {
  std::vector<Declarator> arguments;
  if (list.size() == 1 && list[0] == "void") return arguments;
  for (const Tokens part : split_arguments(list)) {
    Declarator& argument = arguments.emplace_back(read_declarator(part));
    if (argument.name.empty()) argument.name = fmt::format("arg{}", arguments.size());
    if (!argument.extents.empty()) {  // `float weights[9]` is a pointer
      argument.extents.clear();
      argument.type.push_back({.text = "*"});
    }
  }
  return arguments;
}

}  // namespace ks::plain
