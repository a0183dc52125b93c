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

bool is_in_word(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
}

std::size_t skip(std::string_view text, std::size_t at, std::string_view unwanted = " \t\r\n") {
  return std::min(text.find_first_not_of(unwanted, at), text.size());
}

/// An opcode can have a part such as "L2::128B".
std::size_t end_of_word(std::string_view text, std::size_t at) {
  while (at < text.size() && (is_in_word(text[at]) || text.substr(at, 2) == "::")) {
    at += text[at] == ':' ? 2 : 1;
  }
  return at;
}

bool is_name(std::string_view word) {
  return word[0] != '.' && std::isdigit(static_cast<unsigned char>(word[0])) == 0;
}

/// Drops comments, and the directives that end with their line and not with a ';'.
std::string statements_of(std::string_view text) {
  std::string kept;
  const std::string code = without_ptx_comments(text);
  for (std::string_view line : split(code, '\n')) {
    line = trim(line);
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
  for (const std::string_view word : ptx_words(text.substr(0, bracket))) {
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
  for (const std::string_view word : ptx_words(text)) {
    if (is_name(word)) operand.names.emplace_back(word);
  }
  if (contains(text, "+")) operand.offset = leading_number(text.substr(text.find('+') + 1));
  return operand;
}

void read_instruction(PtxFunction& function, std::string_view statement) {
  const PtxStatement pieces = read_ptx_statement(statement);
  if (pieces.opcode.starts_with(".shared")) function.declares_shared = true;
  if (pieces.opcode.empty() || pieces.opcode.starts_with('.')) return;
  PtxInstruction instruction{std::string(pieces.opcode)};
  const std::string_view text = pieces.operands;
  int depth = 0;
  std::size_t start = 0;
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
  const std::vector<std::string_view> words = ptx_words(head);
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

std::vector<std::string_view> ptx_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (const char* at = text.begin();
       (at = std::find_if(at, text.end(), is_in_word)) != text.end();) {
    const char* end = std::find_if_not(at, text.end(), is_in_word);
    words.emplace_back(at, end);
    at = end;
  }
  return words;
}

std::string without_ptx_comments(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; (at = text.find_first_of("/\"")) != none;) {
    kept += text.substr(0, at);
    text.remove_prefix(at);
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = std::min(text.find("*/", 2), text.size()) + 2;
      kept += ' ';
    } else {
      // A path can hold what looks like a comment. Its line holds nothing else that matters.
      if (text.starts_with('"')) length = text.substr(0, text.find('\n')).rfind('"') + 1;
      kept += text.substr(0, length);
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return kept.append(text);
}

PtxStatement read_ptx_statement(std::string_view text) {
  std::size_t start = 0;
  for (;;) {
    start = skip(text, start, "{} \t\r\n");
    const std::size_t colon = skip(text, end_of_word(text, start));
    if (!text.substr(colon).starts_with(':')) break;
    start = colon + 1;
  }
  const bool is_guarded = text.substr(start).starts_with('@');
  const std::size_t guard_end = is_guarded ? end_of_word(text, skip(text, start, "@! \t")) : start;
  const std::size_t opcode = skip(text, guard_end);
  const std::size_t end = end_of_word(text, opcode);
  return {start, text.substr(start, guard_end - start), text.substr(opcode, end - opcode),
          text.substr(end)};
}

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
