#include <algorithm>

#include "plain/assembly.hpp"
#include "plain/conventions.hpp"

namespace ks::plain {
namespace {

/// An array is bound whole. Anything else is bound field by field, as an argument is.
std::vector<Binding> bindings_of(const Outline& outline, Declarator declarator, std::size_t bytes) {
  const bool is_array = !declarator.extents.empty();
  declarator.extents.clear();
  Type type = read_type(outline, declarator);
  if (is_array) {
    const std::size_t element_bytes = type.bytes > 0 && bytes % type.bytes == 0 ? type.bytes : 0;
    const std::string count = element_bytes > 0 ? std::to_string(bytes / element_bytes) : "";
    return {{.field = {.kind = Field::Kind::array,
                       .name = declarator.name,
                       .spelling = fmt::format("{}[{}]", type.spelling, count),
                       .bytes = bytes,
                       .element = std::make_shared<Type>(type)},
             .element_bytes = element_bytes}};
  }
  if (type.bytes != bytes) {
    type = unknown_type(type.spelling, "its members cannot be read");
    type.fields[0].name = declarator.name;
    type.fields[0].bytes = bytes;
  }
  std::vector<Binding> bindings;
  bindings.reserve(type.fields.size());
  for (const Field& field : type.fields) {
    bindings.push_back({.field = field, .element_bytes = field.element ? field.element->bytes : 0});
  }
  return bindings;
}

const char* likely_value(const std::string& name) {
  const auto meaning = meaning_of(name);
  if (meaning && meaning->role == Role::width) return meaning->of_input ? "input_w" : "w";
  if (meaning && meaning->role == Role::height) return meaning->of_input ? "input_h" : "h";
  return meaning && meaning->role == Role::time ? "time" : "...";
}

}  // namespace

void find_variables(Analysis& analysis, const Outline& outline, const PtxModule& module) {
  for (const auto& [symbol, compiled] : module.variables) {
    const std::string name = unqualified(demangle(symbol));
    const auto declared = std::ranges::find(outline.variables, name, &Declarator::name);
    if (declared == outline.variables.end()) continue;
    BoundVariable variable{name, symbol, compiled.bytes};
    for (const BoundPass& pass : analysis.passes) {
      variable.access |= variable_access(module, *module.find(pass.symbol), symbol);
    }
    variable.bindings = bindings_of(outline, *declared, compiled.bytes);
    variable.has_value = compiled.has_value || !declared->initialiser.empty();
    for (Binding& binding : variable.bindings) {
      binding.kind = Binding::Kind::kept;
      binding.why = variable.has_value ? "as the file sets it" : "never set, so 0";
    }
    analysis.variables.push_back(std::move(variable));
  }
}

void warn_of_unset_variables(Analysis& analysis) {
  for (const BoundVariable& variable : analysis.variables) {
    if (variable.has_value || variable.access != Access{.reads = true} ||
        std::ranges::any_of(variable.bindings, &Binding::chosen)) {
      continue;
    }
    const std::string& name = variable.bindings.front().field.name;
    analysis.warnings.push_back(fmt::format(
        "'{}' is read but never set, so it is 0: host code does not run here; set it with --bind "
        "{}={}",
        variable.name, name, likely_value(name)));
  }
}

}  // namespace ks::plain
