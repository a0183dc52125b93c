#include <array>
#include <cctype>
#include <span>
#include <utility>

#include "core/text.hpp"
#include "ptx/model.hpp"

namespace ks {
namespace {

using Word = std::string_view;
using Words = std::span<const Word>;
using VariableSpace = PtxVariable::Space;

bool is_in_word(unsigned char c) {
  return std::isalnum(c) != 0 || c == '_' || c == '$' || c == '%';
}

/// A name or a number.
bool is_term(Word word) {
  return is_in_word(word[0]) || (word[0] == '-' && word.size() > 1);
}

bool has_word(Words words, Word word) {
  return std::ranges::find(words, word) != words.end();
}

std::uint64_t number_after(Words words, Word word) {
  const auto at = std::ranges::find(words, word);
  return words.end() - at > 1 ? ptx_number(at[1]).value_or(0) : 0;
}

/// Takes a term, an opcode, a directive, a string or one other character. Empty at the end.
Word take_word(std::string_view& text) {
  const auto drop = [&](std::size_t count) { text.remove_prefix(std::min(count, text.size())); };
  for (drop(text.find_first_not_of(" \t\r\n")); text.starts_with("//") || text.starts_with("/*");
       drop(text.find_first_not_of(" \t\r\n"))) {
    drop(text[1] == '/' ? text.find('\n') : std::min(text.find("*/", 2), text.size()) + 2);
  }
  std::size_t end = 1;
  if (text.starts_with('"')) {
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    ++end;
  } else if (!text.empty() && (is_in_word(text[0]) || text[0] == '.' || text[0] == '-')) {
    // "ld.shared::cta.u8" is one word, and ".reg.b32" is two.
    while (end < text.size() && (is_in_word(text[end]) || text.substr(end, 2) == "::" ||
                                 (text[end] == '.' && text[0] != '.'))) {
      end += text[end] == ':' ? 2 : 1;
    }
  }
  const Word word = text.substr(0, end);
  drop(end);
  return word;
}

/// The parts between the commas that are in no brackets.
std::vector<Words> list_items(Words words) {
  std::vector<Words> items;
  int depth = 0;
  for (std::size_t start = 0, at = 0; at <= words.size(); ++at) {
    if (at < words.size() && (words[at] != "," || depth > 0)) {
      depth += contains("[{(", words[at]) ? 1 : contains("]})", words[at]) ? -1 : 0;
    } else {
      if (at > start) items.push_back(words.subspan(start, at - start));
      start = at + 1;
    }
  }
  return items;
}

/// Bytes beyond ASCII stand as octal escapes.
std::string unquoted(Word word) {
  std::string text;
  for (std::size_t at = 1; at + 1 < word.size(); ++at) {
    if (word[at] != '\\') {
      text += word[at];
    } else if (const auto byte = read_exactly<unsigned char>(word.substr(at + 1, 3), 8)) {
      text += static_cast<char>(*byte);
      at += 3;
    } else {
      text += word[++at];
    }
  }
  return text;
}

class PtxReader {
 public:
  explicit PtxReader(std::string_view text) : module_{std::string(text)}, rest_(module_.text) {}

  PtxModule read() && {
    std::vector<Word> words;  // of the statement so far
    for (Word word; !(word = take_word(rest_)).empty();) {
      if (has_word({{".loc", ".file", ".version", ".target", ".address_size"}}, word)) {
        read_line(word);
      } else if (word == ".section") {
        read_section(word);
      } else if (words.empty() && depth_ > 0 && (word == "{" || word == "}")) {
        depth_ += word == "{" ? 1 : -1;
      } else if (word == ":" && words.size() == 1 && depth_ > 0) {
        function().labels.emplace(words[0], function().instructions.size());
        words.clear();
      } else if (word == ";" && words.size() > 2 && words.end()[-2] == ".pragma") {
        continue;  // it stands in the head of a function, whose body follows
      } else if (word == ";" || (word == "{" && depth_ == 0 && !has_word(words, "="))) {
        if (!words.empty()) read_statement(words, word);
        words.clear();
      } else {
        words.push_back(word);
      }
    }
    for (PtxPlace& place : module_.places) place.inlined_function = texts_[place.inlined_function];
    return std::move(module_);
  }

 private:
  PtxFunction& function() { return module_.functions.back(); }

  [[nodiscard]] PtxSpan span(Word first, Word last) const {
    return {first.data() - module_.text.data(), last.data() + last.size() - module_.text.data()};
  }

  /// These directives end with their line.
  void read_line(Word directive) {
    std::vector<Word> words{directive};
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    for (Word word; !(word = take_word(line)).empty();) {
      if (word != ",") words.push_back(word);
    }
    rest_ = {words.back().end(), rest_.end()};
    module_.annotations.push_back(span(directive, words.back()));
    if (words.size() < 2) return;
    if (directive == ".version") module_.version = words[1];
    if (directive == ".target") module_.target.assign(words.begin() + 1, words.end());
    if (directive == ".file" && words.size() > 2) {
      module_.files[static_cast<int>(number_after(words, directive))] =
          std::filesystem::path(unquoted(words[2])).lexically_normal();
    }
    if (directive != ".loc" || words.size() < 4) return;
    // .loc FILE LINE COLUMN [function_name LABEL inlined_at FILE LINE COLUMN]
    const bool is_inlined = words.size() >= 10;
    const std::size_t caller = is_inlined ? place_at(Words(words).last(3), 0, true) : 0;
    place_ = place_at(Words(words).subspan(1, 3), caller, false);
    if (is_inlined) module_.places[place_].inlined_function = words[5];
  }

  std::size_t place_at(Words position, std::size_t caller, bool may_be_known) {
    std::size_t& index = latest_places_[{position[0], position[1], position[2]}];
    if (may_be_known && index != 0) return index;
    module_.places.push_back({read_exactly<int>(position[0]).value_or(0),
                              read_exactly<int>(position[1]).value_or(0), "", caller,
                              read_exactly<int>(position[2]).value_or(0)});
    return index = module_.places.size() - 1;
  }

  /// The names of inlined functions stand in .debug_str, each as a label and its bytes.
  void read_section(Word directive) {
    const bool has_names = take_word(rest_) == ".debug_str";
    std::string label;
    Word word = directive;
    for (Word before; !word.empty() && word != "}";
         before = std::exchange(word, take_word(rest_))) {
      if (word == ":") label = before;
      const auto byte = has_names && !label.empty() ? ptx_number(word) : std::nullopt;
      if (byte > 0) texts_[label] += static_cast<char>(*byte);
    }
    module_.annotations.push_back(span(directive, word));
  }

  void read_statement(Words words, Word end) {
    if (depth_ == 0 && (has_word(words, ".entry") || has_word(words, ".func"))) {
      return read_head(words, end);
    }
    const bool was_widened = std::exchange(
        is_widened_, words[0] == ".pragma" && words.back().starts_with("\"used_bytes_mask"));
    if (words[0][0] != '.') {
      if (depth_ > 0) read_instruction(words, end, was_widened);
      return;
    }
    if (words[0] == ".pragma" || words[0] == ".alias" || words[0] == ".callprototype") return;
    PtxVariable variable;
    for (const Words item : list_items(words)) {
      variable = read_variable(item, {.space = variable.space, .type = variable.type});
      variable.declaration = span(words[0], end);
      if (variable.space == VariableSpace::in_register) {
        registers_[variable.name] =
            variable.bytes == ptx_type_bytes(variable.type) ? variable.bytes : 0;
      } else if (depth_ == 0) {
        module_.variables[variable.name] = variable;
      } else if (variable.space == VariableSpace::local ||
                 variable.space == VariableSpace::shared) {
        function().variables.push_back(variable);
      }
    }
  }

  /// From ".global .align 4 .b8 name[12] = {1, 2}", or a later name of the same declaration.
  PtxVariable read_variable(Words words, PtxVariable variable) {
    const Words head(words.begin(), std::ranges::find(words, "="));
    std::size_t count = 1;
    for (std::size_t at = 0; at < head.size(); ++at) {
      const Word word = head[at];
      if (word[0] == '.' && ptx_type_bytes(word.substr(1)) > 0) variable.type = word.substr(1);
      if (word == ".v2" || word == ".v4") count *= word[2] - '0';
      if (word == "[") count *= number_after(head.subspan(at), word);
      if (is_term(word) && !ptx_number(word)) variable.name = word;
    }
    if (has_word(head, ".const")) variable.space = VariableSpace::constant;
    if (has_word(head, ".local")) variable.space = VariableSpace::local;
    if (has_word(head, ".shared")) {
      variable.space = head[0] == ".extern" ? VariableSpace::dynamic_shared : VariableSpace::shared;
    }
    if (has_word(head, ".param")) variable.space = VariableSpace::parameter;
    if (has_word(head, ".reg")) variable.space = VariableSpace::in_register;
    const std::size_t width = ptx_type_bytes(variable.type);
    // After ".ptr", an alignment is that of what a parameter points to.
    const bool is_aligned = has_word(head, ".align") && !has_word(head, ".ptr");
    variable.alignment =
        std::max<std::size_t>(is_aligned ? number_after(head, ".align") : width, 1);
    variable.has_value = head.size() < words.size();
    std::size_t given = 0;
    bool is_plain = variable.has_value;
    variable.contents.clear();
    for (std::size_t at = head.size() + 1; at < words.size(); ++at) {
      if (!is_term(words[at])) continue;
      // "generic(name)" and "0xFF(name)" are an address, or a byte of it.
      const bool is_applied = at + 1 < words.size() && words[at + 1] == "(";
      const auto number = is_applied ? 0 : ptx_number(words[at]);
      if (!number) module_.mentions.push_back(span(words[at], words[at]));
      if (contains("={,", words[at - 1])) ++given;
      is_plain = is_plain && number && !is_applied;
      for (std::size_t i = 0; is_plain && i < width; ++i) {
        variable.contents += static_cast<char>(i < 8 ? *number >> 8 * i : 0);
      }
    }
    variable.bytes = width * std::max(count, given);
    if (!is_plain) variable.contents.clear();
    return variable;
  }

  void read_head(Words words, Word end) {
    int depth = 0;  // a function's result comes before its name
    const auto name = std::ranges::find_if(words, [&](Word word) {
      depth += word == "(" ? 1 : word == ")" ? -1 : 0;
      return depth == 0 && is_term(word);
    });
    if (name == words.end()) return;
    module_.mentions.push_back(span(*name, *name));
    if (words[0] == ".extern") module_.imports.emplace_back(*name);
    if (end != "{") return;
    module_.functions.push_back(
        {std::string(*name), has_word(words, ".entry"),
         has_word(words, ".explicitcluster") || has_word(words, ".reqnctapercluster"),
         number_after(words, ".maxntid")});
    if (words[0] == ".visible") function().linkage = span(words[0], words[0]);
    const Words list(name, std::find(name, words.end(), ")"));
    if (list.size() > 2 && list[1] == "(") {
      for (const Words item : list_items(list.subspan(2))) {
        function().parameters.push_back(read_variable(item, {}));
      }
    }
    function().body = span(end, end).second;
    registers_.clear();
    depth_ = 1;
    place_ = 0;
  }

  void read_instruction(Words words, Word end, bool is_widened) {
    PtxInstruction made{.is_widened = is_widened, .place = place_, .span = span(words[0], end)};
    std::size_t at = 0;
    if (words[0] == "@") {
      while (at < words.size() && (at == 0 || !is_term(words[at - 1])))
        made.predicate += words[at++];
    }
    if (at == words.size()) return;
    const Word first = words[at];
    std::string opcode;  // which may have blanks before its dots
    while (at < words.size() && (opcode.empty() || words[at][0] == '.')) opcode += words[at++];
    const std::vector<Word> parts = split(opcode, '.');
    made.opcode = span(first, words[at - 1]);
    made.operation = parts[0];
    made.modifiers.assign(parts.begin() + 1, parts.end());
    for (const Words item : list_items(words.subspan(at))) {
      if (std::ranges::none_of(item, is_term)) continue;
      made.operands.push_back(read_operand(item));
      if (parts[0] == "call" && item[0] != "(" && !made.callee) made.callee = made.operands.back();
    }
    function().instructions.push_back(std::move(made));
  }

  [[nodiscard]] PtxOperand read_operand(Words words) const {
    PtxOperand operand{.is_address = has_word(words, "["), .span = span(words[0], words.back())};
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (!operand.terms.empty() && (*word == "+" || word->front() == '-') && word[-1] != "," &&
          word[-1] != "{") {
        const std::size_t sign = *word == "+" ? 1 : 0;
        operand.displacement.clear();
        for (word += sign; word != words.end() && *word != "]"; ++word)
          operand.displacement += *word;
        break;
      }
      if (is_term(*word)) operand.terms.emplace_back(*word);
    }
    // Inline assembly can name its registers anything, and declare t0 to t3 as "t<4>".
    const Word first = operand.terms[0];
    operand.is_register = first[0] == '%' || registers_.contains(first) ||
                          registers_.contains(trim(first, "0123456789"));
    for (const Word term : operand.terms) {
      auto known = registers_.find(term);
      if (known == registers_.end()) known = registers_.find(trim(term, "0123456789"));
      operand.register_bytes.push_back(known != registers_.end() ? known->second : 0);
    }
    return operand;
  }

  PtxModule module_;
  std::string_view rest_;
  int depth_ = 0;  // of braces in a function
  std::size_t place_ = 0;
  bool is_widened_ = false;                                    // the next instruction
  std::map<std::string, std::size_t, std::less<>> registers_;  // with their sizes
  std::map<std::array<Word, 3>, std::size_t> latest_places_;
  std::map<std::string, std::string> texts_;  // by their label
};

}  // namespace

PtxModule read_ptx(std::string_view text) {
  return PtxReader(text).read();
}

}  // namespace ks
