#include "compile/ptx.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "source/text.hpp"

namespace ks {
namespace {

constexpr std::size_t none = std::string_view::npos;

std::size_t leading_number(std::string_view text) {
  std::size_t value = 0;
  text = trim(text);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

/// Names, numbers and dotted words such as ".u64" and "%tid.x".
std::vector<std::string_view> words_of(std::string_view text) {
  const auto is_part = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
  };
  std::vector<std::string_view> words;
  for (const char* at = text.begin(); (at = std::find_if(at, text.end(), is_part)) != text.end();) {
    const char* end = std::find_if_not(at, text.end(), is_part);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

bool is_name(std::string_view word) {
  return word[0] != '.' && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
}

/// Drops comments, and the directives that end with their line and not with a ';'.
std::string statements_of(std::string_view text) {
  std::string kept;
  for (std::string_view line : split(text, '\n')) {
    line = trim(line.substr(0, line.find("//")));
    const std::string_view first = line.substr(0, line.find_first_of(" \t"));
    if (first == ".loc" || first == ".file" || first == ".version" || first == ".target" ||
        first == ".address_size") {
      continue;
    }
    kept.append(line).push_back('\n');
  }
  return kept;
}

/// From ".param .align 4 .b8 name[12]".
PtxFunction::Parameter read_declaration(std::string_view text) {
  PtxFunction::Parameter declared;
  const std::size_t bracket = text.find('[');
  for (const std::string_view word : words_of(text.substr(0, bracket))) {
    if (is_name(word)) declared.name = word;
    if (word.size() > 2 && word[0] == '.' && contains("busf", word.substr(1, 1)) &&
        leading_number(word.substr(2)) > 0) {
      declared.bytes = leading_number(word.substr(2)) / 8;
    }
  }
  if (bracket != none) declared.bytes *= leading_number(text.substr(bracket + 1));
  return declared;
}

void read_variable(PtxModule& module, std::string_view text) {
  const std::size_t equals = text.find('=');
  const std::string_view head = text.substr(0, equals);
  PtxVariable variable{.has_value = equals != none};
  if (contains(head, ".const ")) {
    variable.space = PtxVariable::Space::constant;
  } else if (contains(head, ".shared ")) {
    variable.space = contains(head, ".extern ") ? PtxVariable::Space::dynamic_shared
                                                : PtxVariable::Space::shared;
  } else if (!contains(head, ".global ")) {
    return;
  }
  const auto [name, bytes] = read_declaration(head);
  variable.bytes = bytes;
  if (variable.has_value) variable.value = leading_number(text.substr(equals + 1));
  module.variables[name] = variable;
}

PtxOperand read_operand(std::string_view text) {
  PtxOperand operand{.is_address = contains(text, "[")};
  for (const std::string_view word : words_of(text)) {
    if (is_name(word)) operand.names.emplace_back(word);
  }
  if (contains(text, "+")) operand.offset = leading_number(text.substr(text.find('+') + 1));
  return operand;
}

/// Takes off the braces of scopes, labels and a predicate.
std::string_view bare_instruction(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of("{} \t\n"), text.size()));
    const std::string_view first = text.substr(0, text.find_first_of(" \t\n"));
    if (!first.starts_with('@') && !first.ends_with(':')) return text;
    text.remove_prefix(first.size());
  }
}

void read_instruction(PtxFunction& function, std::string_view text) {
  text = bare_instruction(text);
  if (text.starts_with(".shared")) function.declares_shared = true;
  if (text.empty() || text.starts_with('.')) return;
  PtxInstruction instruction{std::string(text.substr(0, text.find_first_of(" \t\n")))};
  int depth = 0;
  std::size_t start = instruction.opcode.size();
  for (std::size_t at = start; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && depth == 0)) {
      instruction.operands.push_back(read_operand(text.substr(start, at - start)));
      start = at + 1;
    } else if (contains("[{(", text.substr(at, 1))) {
      ++depth;
    } else if (contains("]})", text.substr(at, 1))) {
      --depth;
    }
  }
  function.instructions.push_back(std::move(instruction));
}

PtxFunction read_function(std::string_view head, std::string_view body) {
  PtxFunction function{.is_kernel = contains(head, ".entry")};
  head.remove_prefix(head.find(function.is_kernel ? ".entry" : ".func"));
  if (trim(head.substr(5)).starts_with('(')) head.remove_prefix(head.find(')'));  // its result
  const std::vector<std::string_view> words = words_of(head);
  if (const auto name = std::ranges::find_if(words, is_name); name != words.end()) {
    function.name = *name;
  }
  if (const std::size_t open = head.find('('); open != none) {
    for (const auto part : split(head.substr(open, head.find(')', open) - open), ',')) {
      if (contains(part, ".param")) function.parameters.push_back(read_declaration(part));
    }
  }
  if (const std::size_t bounds = head.find(".maxntid"); bounds != none) {
    function.max_threads = leading_number(head.substr(bounds + 8));
  }
  for (const std::string_view statement : split(body, ';')) read_instruction(function, statement);
  return function;
}

std::size_t closing_brace(std::string_view text, std::size_t open) {
  int depth = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at;
  }
  return text.size() - 1;
}

}  // namespace

const PtxFunction* PtxModule::find(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &PtxFunction::name);
  return found == functions.end() ? nullptr : &*found;
}

PtxModule read_ptx(std::string_view text) {
  PtxModule module;
  const std::string statements = statements_of(text);
  std::string_view rest = statements;
  for (std::size_t end = 0; (end = rest.find_first_of(";{=")) != none;
       rest.remove_prefix(end + 1)) {
    const std::string_view head = rest.substr(0, end);
    const bool is_function = contains(head, ".entry") || contains(head, ".func");
    if (rest[end] == '{') {
      end = closing_brace(rest, end);
      if (is_function) {
        module.functions.push_back(read_function(head, rest.substr(0, end).substr(head.size())));
      }
    } else {
      end = std::min(rest.find(';', end), rest.size() - 1);
      if (!is_function) read_variable(module, rest.substr(0, end));
    }
  }
  return module;
}

}  // namespace ks
