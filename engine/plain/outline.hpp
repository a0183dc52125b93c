// The signature reader: what a file declares, from its text.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "plain/declarator.hpp"
#include "source/declarations.hpp"
#include "source/preprocessor.hpp"

namespace ks::plain {

/// A `__global__` function's definition.
struct Signature {
  std::string name;  // with its namespaces
  std::vector<Declarator> template_parameters;
  std::vector<Declarator> arguments;
  TokenList body;
  Token place;
};

/// A struct or a class.
struct Record {
  std::vector<Declarator> template_parameters;
  TokenList head;  // before the '{'
  TokenList body;
};

struct Outline {
  PreprocessedSource source;
  std::vector<Signature> kernels;     // the file's own come before its headers'
  std::vector<Declarator> variables;  // __constant__ and __device__
  std::map<std::string, Record> records;
  std::map<std::string, Declarator> aliases;
  std::map<std::string, TokenList> functions;  // the bodies of all but the kernels
  Declarations known;
  std::vector<std::string> constant_names;  // macros and const variables; some are not numbers
  std::optional<Token> texture_reference;   // the name of the first

  [[nodiscard]] std::optional<double> constant(const std::string& name) const;
};

/// Never fails: what it cannot read is left out, and the compiler has the last word.
Outline read_outline(PreprocessedSource source);

/// The arguments between a function's parentheses. One without a name is "arg1", "arg2" and so on.
std::vector<Declarator> read_arguments(Tokens list);

}  // namespace ks::plain
