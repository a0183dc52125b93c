#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "source/controls.hpp"
#include "source/expression.hpp"
#include "source/preprocessor.hpp"

namespace ks {

/// A word such as `alignas`, whose parentheses are not a function's.
bool is_attribute(const Token& token);

/// Takes the next declaration off the front of `tokens`: up to its ';', which is dropped, or to the
/// end of a function's body.
Tokens take_declaration(Tokens& tokens);

struct ScopedDeclaration {
  Tokens tokens;      // never empty
  std::string scope;  // its named namespaces: "a::b::"
};

/// A file's declarations, with those inside namespaces and `extern "C" {}`.
std::vector<ScopedDeclaration> split_file(Tokens tokens);

/// `const float a = 1, b{2}` declares two of these.
struct Variable {
  std::string type;  // without const, static and the like
  const Token* name = nullptr;
  Tokens initialiser;  // after the '=', or from the '{'
  Tokens tokens;       // from the name on
};

/// Throws for anything but plain variables: an array, a pointer, a bit field.
std::vector<Variable> read_variables(Tokens declaration);

/// The enums, type aliases and constants that a file has declared so far. Namespaces are ignored.
class Declarations {
 public:
  struct Type {
    ValueType value;
    std::vector<Control::Choice> choices;  // an enum's names
  };

  /// Remembers the declaration if it is one of those, and can be read.
  void learn(Tokens declaration);
  /// For text that the preprocessor has not seen, such as a range in a comment.
  void learn_macros(const PreprocessedSource& source);

  [[nodiscard]] std::optional<Type> find_type(const std::string& spelling) const;

  /// These throw an error that says what could not be read.
  [[nodiscard]] Number evaluate(Tokens expression) const;
  [[nodiscard]] ControlValue initial_value(ValueType type, Tokens initialiser) const;

 private:
  struct Constant {
    ValueType type;
    ControlValue value{};
  };

  void learn_enum(Tokens declaration);
  void learn_constants(Tokens declaration);
  void remember(const std::string& name, const Constant& constant);
  [[nodiscard]] const Constant* find_constant(const std::string& name) const;

  std::map<std::string, Type> types_;
  std::map<std::string, std::optional<Constant>> constants_;  // empty where two have the name
};

}  // namespace ks
