#include "source/preprocessor.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "source/arithmetic.hpp"
#include "source/expression.hpp"
#include "source/text.hpp"

namespace ks {
namespace {

// Macros can double a text with each line, and headers can nest without end.
constexpr std::size_t max_expanded_tokens = 4'000'000;
constexpr std::size_t max_nesting = 200;

/// One #if with its branches.
struct Conditional {
  bool active = true;     // the present branch is kept
  bool finished = false;  // no later branch can be
  bool doubtful = false;
};

class Preprocessor {
 public:
  explicit Preprocessor(const PreprocessOptions& options) : options_(options) {
    for (const std::string& define : options.defines) {
      const std::size_t equals = define.find('=');
      result_.macros[define.substr(0, equals)] =
          lex(equals == std::string::npos ? "1" : define.substr(equals + 1)).tokens;
    }
  }

  void read(std::string_view source, std::string_view name, std::size_t depth) {
    LexedSource lexed = lex(source);
    const int file = static_cast<int>(result_.files.size());
    result_.files.push_back({std::string(name), std::move(lexed.comments)});
    std::size_t next = 0;
    const auto keep_until = [&](std::size_t end) {
      for (; next < end; ++next) {
        Token& token = lexed.tokens[next];
        token.file = file;
        token.doubtful = open_.back().doubtful;
        if (open_.back().active) expand(token, result_.tokens);
      }
    };
    for (const Directive& directive : lexed.directives) {
      keep_until(directive.next_token);
      obey(directive.tokens[0].text, Tokens(directive.tokens).subspan(1), file, depth);
    }
    keep_until(lexed.tokens.size());
  }

  PreprocessedSource take() { return std::move(result_); }

 private:
  void obey(std::string_view name, Tokens rest, int file, std::size_t depth) {
    if (name.starts_with("if")) {
      open_.push_back({.finished = !open_.back().active, .doubtful = open_.back().doubtful});
      enter_branch(name, rest);
    } else if (name.starts_with("el") && open_.size() > 1) {
      enter_branch(name.substr(2), rest);
    } else if (name == "endif" && open_.size() > 1) {
      open_.pop_back();
    } else if (!open_.back().active || rest.empty()) {
      return;
    } else if (name == "define") {
      define(rest);
    } else if (name == "undef") {
      result_.macros.erase(rest[0].text);
      with_arguments_.erase(rest[0].text);
    } else if (name == "include" && options_.find_header && depth < max_nesting) {
      const auto header = options_.find_header(rest[0].text, result_.files[file].name);
      if (header &&
          std::ranges::count(result_.files, header->name, &PreprocessedSource::File::name) == 0) {
        read(header->text, header->name, depth + 1);
      }
    }
  }

  void enter_branch(std::string_view test, Tokens condition) {
    Conditional& conditional = open_.back();
    conditional.active = false;
    if (conditional.finished) return;
    std::optional<bool> holds = true;
    if (test == "if") {
      holds = decide(condition);
    } else if (test.starts_with("if") && !condition.empty()) {
      holds = is_defined(condition[0].text);
      if (holds && test == "ifndef") holds = !*holds;
    }
    conditional.active = holds.value_or(true);
    conditional.finished = holds.value_or(false);
    conditional.doubtful = conditional.doubtful || !holds;
  }

  /// Unknown for names that the compiler or its own headers may define.
  [[nodiscard]] std::optional<bool> is_defined(const std::string& name) const {
    if (result_.macros.contains(name) || with_arguments_.contains(name)) return true;
    if (arithmetic::standard_constant(name)) return true;
    const std::string_view last_word = split(trim(name, "_"), '_').back();
    const bool include_guard = last_word == "H" || last_word == "CUH" || last_word == "HPP";
    if (!include_guard && (name.starts_with("__") || name.starts_with("CUDA"))) return std::nullopt;
    return false;
  }

  std::optional<bool> decide(Tokens condition) {
    std::vector<Token> expanded;
    for (std::size_t i = 0; i < condition.size(); ++i) {
      if (condition[i] != "defined") {
        expand(condition[i], expanded);
        continue;
      }
      const bool bracketed = i + 1 < condition.size() && condition[i + 1] == "(";
      i += bracketed ? 2 : 1;
      const auto defined = i < condition.size() ? is_defined(condition[i].text) : std::nullopt;
      if (!defined) return std::nullopt;
      expanded.push_back({.text = *defined ? "1" : "0", .kind = TokenKind::number});
      if (bracketed) ++i;
    }
    if (std::ranges::any_of(expanded, &Token::doubtful)) return std::nullopt;
    const auto undefined_is_zero = [&](const std::string& name) -> std::optional<Number> {
      if (is_defined(name).value_or(true)) return std::nullopt;
      return Number{0, Scalar::int64};
    };
    try {
      return Expression::constant(expanded, undefined_is_zero).value != 0;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  void define(Tokens definition) {
    const Token& name = definition[0];
    if (definition.size() > 1 && definition[1] == "(" && definition[1].line == name.line &&
        definition[1].column == name.column + std::ssize(name.text)) {
      with_arguments_.insert(name.text);
      return;
    }
    std::vector<Token> body(definition.begin() + 1, definition.end());
    for (Token& token : body) token.doubtful = open_.back().doubtful;
    result_.macros[name.text] = std::move(body);
  }

  void expand(const Token& token, std::vector<Token>& output) {
    const auto macro = result_.macros.find(token.text);
    if (macro == result_.macros.end() || std::ranges::count(expanding_, token.text) > 0) {
      output.push_back(token);
      return;
    }
    expanded_tokens_ += macro->second.size();
    if (expanded_tokens_ > max_expanded_tokens || expanding_.size() > max_nesting) {
      fail("{}: the macros expand too far to be read", result_.place(token));
    }
    expanding_.push_back(token.text);
    for (const Token& part : macro->second) {
      expand({part.text, token.line, token.column, token.file, part.kind,
              token.doubtful || part.doubtful},
             output);
    }
    expanding_.pop_back();
  }

  const PreprocessOptions& options_;
  PreprocessedSource result_;
  std::vector<Conditional> open_{Conditional{}};  // the first stands for the whole file
  std::set<std::string> with_arguments_;
  std::vector<std::string> expanding_;
  std::size_t expanded_tokens_ = 0;
};

}  // namespace

std::string PreprocessedSource::place(const Token& token) const {
  return fmt::format("{}:{}", files.at(token.file).name, token.line);
}

PreprocessedSource preprocess(std::string_view source, std::string_view file_name,
                              const PreprocessOptions& options) {
  Preprocessor preprocessor(options);
  preprocessor.read(source, file_name, 0);
  return preprocessor.take();
}

}  // namespace ks
