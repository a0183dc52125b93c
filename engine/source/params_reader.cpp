#include "source/params_reader.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/size.hpp"
#include "source/annotation.hpp"
#include "source/declarations.hpp"
#include "source/text.hpp"

namespace ks {
namespace {

/// A struct's definition, cut at its braces.
struct Definition {
  Tokens head;  // with the '{'
  Tokens body;
};

std::optional<Definition> as_params(Tokens declaration) {
  const std::size_t open = find_outside_brackets(declaration, {"{"});
  const std::size_t close = closing_bracket(declaration, open);
  if (close == declaration.size()) return std::nullopt;
  const Tokens head = declaration.first(open);
  const std::size_t bases = find_outside_brackets(head, {":", "final"});
  const bool is_params = declaration[0] == "typedef"
                             ? declaration[1] == "struct" && declaration.back() == "Params"
                             : (declaration[0] == "struct" || declaration[0] == "class") &&
                                   head[bases - 1] == "Params";
  if (!is_params) return std::nullopt;
  return Definition{declaration.first(open + 1), declaration.subspan(open + 1, close - open - 1)};
}

/// Learns the declarations on the way. The global Params wins over one in a namespace.
std::optional<Definition> find_params(Tokens tokens, Declarations& known) {
  std::optional<Definition> found;
  for (const auto& [declaration, scope] : split_file(tokens)) {
    known.learn(declaration);
    if (const auto definition = as_params(declaration)) {
      if (scope.empty()) return definition;
      found = definition;
    }
  }
  return found;
}

class ParamsReader {
 public:
  ParamsReader(const PreprocessedSource& source, Declarations& known)
      : source_(source), known_(known) {}

  ControlSchema read(Definition params) {
    const Token& open = params.head.back();
    if (find_outside_brackets(params.head, {":", "("}) < params.head.size() - 1) {
      fail("{}: Params cannot have a base class or its own alignment", source_.place(open));
    }
    note_reset(comment_for(source_.files[open.file].comments, params.head[0].line, open.line));
    while (!params.body.empty()) {
      if (params.body.size() > 1 && params.body[1] == ":") {
        if (params.body[0] != "public") {
          fail("{}: the members of Params must be public", source_.place(params.body[0]));
        }
        params.body = params.body.subspan(2);
      } else if (const Tokens member = take_declaration(params.body); !member.empty()) {
        read_member(member);
      }
    }
    schema_.bytes = std::max<std::size_t>(round_up(end_, alignment_), 1);
    return schema_;
  }

 private:
  void note_reset(const std::string& comment) {
    if (contains(comment, "[reset]")) schema_.reset_on_change = true;
  }

  /// Runs `step`, and says in any error which member it was about.
  template <typename Step>
  void about(const Token& place, std::string_view member, Step step) {
    try {
      step();
    } catch (const Error& error) {
      fail("{}: '{}' in Params cannot be a control: {}", source_.place(place), member,
           error.what());
    }
  }

  void read_member(Tokens member) {
    const std::size_t value = find_outside_brackets(member, {"=", "{"});
    const Tokens head = member.first(value);
    const std::size_t arguments = find_outside_brackets(head, {"("});
    if (arguments > 0 && arguments < head.size() && head[arguments - 1] == "Params") {
      if (member.back() == "default") return;
      fail("{}: Params cannot have a constructor; give each member its value, as in 'int n = 8;'",
           source_.place(member[0]));
    }
    const bool aligned = has_outside_brackets(head, {"alignas", "__align__"});
    if (arguments == 1 && head.size() > 1 && !aligned && member[0] != "static_assert") {
      fail("{}: Params cannot take members from the macro '{}'; write them out",
           source_.place(member[0]), member[0].text);
    }
    const bool is_type = member.back() == "}" && (member[0] == "enum" || member[0] == "struct");
    if (is_type || (arguments < head.size() && !aligned) ||
        has_outside_brackets(head, {"static", "using", "typedef", "operator"})) {
      known_.learn(member);  // it takes no room in the struct
      return;
    }
    std::vector<Variable> variables;
    about(member[0], spell(head), [&] {
      if (aligned) fail("it has its own alignment");
      if (std::ranges::any_of(member, &Token::doubtful)) {
        fail("it depends on an #if that only the compiler can decide");
      }
      variables = read_variables(member);
    });
    for (const Variable& variable : variables) {
      about(*variable.name, variable.name->text, [&] { add_control(variable, member); });
    }
  }

  void add_control(const Variable& variable, Tokens member) {
    const auto type = known_.find_type(variable.type);
    if (!type) fail("'{}' is not a number, a CUDA vector, a bool or an enum", variable.type);
    Control control{.name = variable.name->text,
                    .scalar = type->value.scalar,
                    .components = type->value.components,
                    .choices = type->choices,
                    .offset = round_up(end_, type->value.alignment())};
    try {
      control.initial = known_.initial_value(type->value, variable.initialiser);
    } catch (const Error& error) {
      fail("its value '{}' cannot be read: {}", spell(variable.initialiser), error.what());
    }
    const auto& comments = source_.files[variable.name->file].comments;
    std::string comment = comment_for(comments, variable.name->line, variable.tokens.back().line);
    if (comment.empty()) comment = comment_for(comments, member[0].line, member.back().line);
    note_reset(comment);
    annotate(control, comment, known_);

    end_ = control.offset + type->value.bytes();
    alignment_ = std::max(alignment_, type->value.alignment());
    schema_.controls.push_back(std::move(control));
  }

  const PreprocessedSource& source_;
  Declarations& known_;
  ControlSchema schema_;
  std::size_t end_ = 0;
  std::size_t alignment_ = 1;
};

}  // namespace

ControlSchema read_params(const PreprocessedSource& source) {
  Declarations known;
  const auto params = find_params(source.tokens, known);
  if (!params) return {};
  known.learn_macros(source);
  return ParamsReader(source, known).read(*params);
}

ControlSchema read_params(std::string_view source, std::string_view file_name) {
  return read_params(preprocess(source, file_name));
}

}  // namespace ks
