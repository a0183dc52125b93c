#include "app/cli/options.hpp"

#include <CLI/CLI.hpp>

#include <charconv>

#include "app/cli/output.hpp"
#include "core/error.hpp"

namespace ks {
namespace {

template <typename T>
T parse_within(std::string_view text, T low, T high, std::string_view kind) {
  T value{};
  const char* last = std::to_address(text.end());
  const auto [end, status] = std::from_chars(std::to_address(text.begin()), last, value);
  const bool within = value >= low && value <= high;  // never true of NaN
  if (status != std::errc{} || end != last || !within) {
    fail_usage("'{}' is not {} from {} to {}", text, kind, low, high);
  }
  return value;
}

}  // namespace

struct Options::Parser {
  CLI::App app;
  std::string heading = "OPTIONS";
};

Options::Options(const std::string& command, const std::string& summary,
                 const std::string& examples)
    : parser_(std::make_unique<Parser>()) {
  CLI::App& app = parser_->app;
  app.name(command)->description(summary)->footer(examples);
  app.get_formatter()->column_width(32);
  app.get_formatter()->enable_footer_formatting(false);
}

Options::~Options() = default;

void Options::heading(std::string text) {
  parser_->heading = std::move(text);
}

void Options::value(const std::string& names, const std::string& placeholder,
                    const std::string& help, Setter set) {
  const auto set_each = [name = names.substr(names.rfind(',') + 1),
                         set = std::move(set)](const CLI::results_t& values) {
    try {
      for (const std::string& text : values) set(text);
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("{}: {}", name, error.what()));
    }
    return true;
  };
  parser_->app.add_option(names, set_each, help)
      ->option_text(placeholder)
      ->take_all()
      ->group(parser_->heading);
}

void Options::value(const std::string& names, const std::string& placeholder,
                    const std::string& help, std::string& text) {
  value(names, placeholder, help,
        [&text](const std::string& given) { text = parse_file_name(given); });
}

void Options::report(const std::string& names, const std::string& help, std::string& destination) {
  value(names, "FILE", help + "; - is standard output", [&destination](const std::string& given) {
    destination = given == "/dev/stdout" ? "-" : parse_file_name(given);
  });
}

void Options::flag(const std::string& names, const std::string& help, std::function<void()> set) {
  parser_->app.add_flag_callback(names, std::move(set), help)->group(parser_->heading);
}

void Options::flag(const std::string& names, const std::string& help, bool& on) {
  flag(names, help, [&on] { on = true; });
}

void Options::positional(const std::string& name, const std::string& help, std::string& text,
                         bool required) {
  const auto refuse_empty = [name](const std::string& given) {
    if (given.empty()) fail_usage("{} is empty", name);
  };
  parser_->app.add_option(name, text, help)->required(required)->type_name("")->each(refuse_empty);
}

bool Options::parse(std::span<const std::string> arguments) {
  CLI::App& app = parser_->app;
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    write_report("-", app.help());
    return false;
  } catch (const CLI::ParseError& error) {
    std::string_view message = error.what();
    if (const std::string name = app.get_name() + ": "; message.starts_with(name)) {
      message.remove_prefix(name.size());
    }
    if (message.ends_with(" missing")) {  // CLI11 says "--size: 1 required  missing"
      fail_usage("{} needs a value", message.substr(0, message.find(':')));
    }
    fail_usage("{}; see '{} --help'", message, app.get_name());
  }
  return true;
}

std::string parse_file_name(const std::string& text) {
  if (text.empty()) fail_usage("the value is empty");  // an unset shell variable, most likely
  if (text.starts_with("--")) fail_usage("a name must follow it, not '{}'", text);
  return text;
}

int parse_integer(std::string_view text, int low, int high) {
  return parse_within(text, low, high, "a whole number");
}

double parse_number(std::string_view text, double low, double high) {
  return parse_within(text, low, high, "a number");
}

}  // namespace ks
