#include "plain/entries.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace ks::plain {
namespace {

/// The compiler is asked for the size of what each pointer points to, since that may be a
/// library's type, such as curandState. The answers are the values of variables in the PTX.
constexpr std::string_view probe_templates = R"(
template <typename KsT, typename = void>
struct KernelscopeElement { static constexpr unsigned bytes = 0; };
template <typename KsT>
struct KernelscopeElement<KsT*, decltype(void(sizeof(KsT[1])))> {
  static constexpr unsigned bytes = sizeof(KsT);
};
template <int KsI, typename KsF>
struct KernelscopeArgument : KernelscopeElement<void> {};
template <int KsI, typename KsT, typename... KsRest>
struct KernelscopeArgument<KsI, void (*)(KsT, KsRest...)>
    : KernelscopeArgument<KsI - 1, void (*)(KsRest...)> {};
template <typename KsT, typename... KsRest>
struct KernelscopeArgument<0, void (*)(KsT, KsRest...)> : KernelscopeElement<KsT> {};
)";

std::string probe_name(std::size_t entry, std::size_t argument) {
  return fmt::format("kernelscope_element_bytes_{}_{}", entry, argument);
}

std::string probes_for(const std::vector<Entry>& entries) {
  std::string code = line_directive("the entry", 1) + std::string(probe_templates);
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (std::size_t argument = 0; argument < entries[i].signature.arguments.size(); ++argument) {
      code += line_directive("the entry", 1);
      code +=
          fmt::format("__device__ unsigned {} = KernelscopeArgument<{}, decltype(&{})>::bytes;\n",
                      probe_name(i, argument), argument, entries[i].name);
    }
  }
  return code;
}

std::string without_probes(const std::string& ptx) {
  std::string kept;
  for (std::size_t start = 0, end = 0; start < ptx.size(); start = end) {
    end = std::min(ptx.find('\n', start), ptx.size() - 1) + 1;
    const std::string_view line = std::string_view(ptx).substr(start, end - start);
    if (line.find("kernelscope_element_bytes_") == std::string_view::npos) kept += line;
  }
  return kept;
}

/// From "void ns::blur<3>(float*, int)".
Entry entry_from_symbol(const std::string& symbol) {
  std::string text = demangle(symbol);
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = text.find(anonymous)) != std::string::npos;) {
    text.erase(at, anonymous.size());
  }
  if (text.starts_with("void ")) text.erase(0, 5);
  const TokenList tokens = lex(text).tokens;
  std::size_t open = tokens.size();
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] == "(" && closing_bracket(tokens, at) + 1 == tokens.size()) open = at;
  }
  Entry entry{.name = spell(Tokens(tokens).first(open)), .is_in_source = false, .symbol = symbol};
  entry.signature.name = read_template_name(Tokens(tokens).first(open)).name;
  if (open < tokens.size()) {
    entry.signature.arguments =
        read_arguments(Tokens(tokens).subspan(open + 1, tokens.size() - open - 2));
  }
  return entry;
}

bool is_called(const std::string& full_name, const std::string& name) {
  return full_name == name || full_name.ends_with("::" + name);
}

/// 2 for a kernel that takes colours or a surface to write, 1 for one that takes numbers.
int drawing_score(const Outline& outline, const Signature& kernel) {
  int score = 0;
  for (const Declarator& argument : kernel.arguments) {
    for (const Field& field : read_type(outline, argument).fields) {
      if (field.kind == Field::Kind::surface || field.kind == Field::Kind::target) return 2;
      if (field.kind != Field::Kind::pointer || field.read_only) continue;
      const Layout* layout = usual_layout(*field.element);
      if (layout != nullptr && layout->order.size() >= 3) return 2;
      if (layout != nullptr || !kernel.template_parameters.empty()) score = 1;
    }
  }
  return score;
}

}  // namespace

Entry EntryCompiler::find(const std::string& name) {
  const TokenList tokens = lex(name).tokens;
  const TemplateName wanted = read_template_name(tokens);
  const bool well_formed =
      !wanted.has_brackets ||
      closing_angle(tokens, find_outside_brackets(tokens, {"<"})) + 1 == tokens.size();
  const std::vector<Signature>& kernels = outline_.kernels;
  auto found = std::ranges::find(kernels, wanted.name, &Signature::name);
  if (found == kernels.end()) {
    found = std::ranges::find_if(kernels,
                                 [&](auto& each) { return is_called(each.name, wanted.name); });
  }
  if (found != kernels.end() && well_formed) return instance_of(*found, spell(tokens));
  for (const Entry& entry : compiled_entries()) {
    if (is_called(entry.name, spell(tokens)) || entry.symbol == name) return entry;
  }
  fail_usage("there is no kernel called '{}'; choose from {}", name,
             fmt::join(kernel_names(), ", "));
}

Entry EntryCompiler::instance_of(const Signature& kernel, const std::string& name) {
  if (kernel.template_parameters.empty()) {
    if (name.ends_with('>')) fail_usage("'{}' is not a template", kernel.name);
    return {kernel.name, kernel};
  }
  if (const std::size_t open = name.find('<'); open != std::string::npos) {
    return {
        kernel.name + name.substr(open), kernel,
        Substitution(kernel.template_parameters, read_template_name(lex(name).tokens).arguments)};
  }
  for (const Entry& entry : compiled_entries()) {
    if (entry.signature.name == kernel.name && entry.name.ends_with('>')) {
      return instance_of(kernel, entry.name);
    }
  }
  std::vector<std::string> examples;
  for (const Declarator& parameter : kernel.template_parameters) {
    if (!parameter.initialiser.empty()) break;
    examples.emplace_back(parameter.name == spell(parameter.type) ? "float" : "1");
  }
  if (examples.empty()) return instance_of(kernel, kernel.name + "<>");
  fail(
      "'{0}' is a template that the file never launches; name an instance, as in --entry "
      "'{0}<{1}>'",
      kernel.name, fmt::join(examples, ","));
}

Entry EntryCompiler::choose(const std::vector<Entry>& taken) {
  const Signature* best = nullptr;
  int best_score = -1;
  for (const Signature& kernel : outline_.kernels) {
    if (std::ranges::any_of(taken,
                            [&](auto& entry) { return entry.signature.name == kernel.name; })) {
      continue;
    }
    const int drawing = drawing_score(outline_, kernel);
    const int score = drawing + (drawing > 0 && kernel.place.file == 0 ? 2 : 0);
    if (score > best_score) {
      best = &kernel;
      best_score = score;
    }
  }
  if (best != nullptr) return instance_of(*best, best->name);
  if (!taken.empty()) fail_usage("every pass runs once, so none is left to draw the frames");
  const std::vector<Entry> entries = compiled_entries();
  if (entries.empty()) {
    fail("'{}' has no __global__ kernel, and no '__device__ float4 shade(ks::Pixel p)'",
         request_.source.file.string());
  }
  return entries.front();
}

void EntryCompiler::compile(std::vector<Entry>& entries) {
  CompileRequest request = request_;
  request.appended = probes_for(entries);
  for (const Entry& entry : entries) request.name_expressions.push_back(entry.name);
  Compiled compiled = compile_for_cuda(request);
  const auto is_about_entry = [](const Diagnostic& error) { return error.file == "the entry"; };
  const auto first_error =
      std::ranges::find(compiled.diagnostics, Diagnostic::Severity::error, &Diagnostic::severity);
  if (first_error != compiled.diagnostics.end() && is_about_entry(*first_error)) {
    fail_usage(
        "'{}' does not name one kernel; check a template's arguments, or rename an overload: {}",
        fmt::join(request.name_expressions, "' or '"), first_error->message);
  }
  // Errors in the added code only follow from those in the file.
  std::erase_if(compiled.diagnostics, [&](const Diagnostic& error) {
    return is_about_entry(error) || error.file == "name expression" ||
           error.file.filename() == "__nv_name_map";
  });
  if (!compiled.succeeded() && std::ranges::count(compiled.diagnostics, Diagnostic::Severity::error,
                                                  &Diagnostic::severity) == 0) {
    fail("{} cannot be named from outside its file", fmt::join(request.name_expressions, " or "));
  }
  adopt(std::move(compiled));
  for (std::size_t i = 0; i < entries.size(); ++i) {
    entries[i].symbol = compiled_.lowered_names.at(i);
    for (std::size_t argument = 0; argument < entries[i].signature.arguments.size(); ++argument) {
      const auto probe = module_.variables.find(probe_name(i, argument));
      entries[i].element_bytes.push_back(probe == module_.variables.end() ? 0
                                                                          : probe->second.value);
    }
  }
}

void EntryCompiler::adopt(Compiled compiled) {
  module_ = read_ptx(compiled.ptx);
  compiled.ptx = without_probes(compiled.ptx);
  compiled_ = std::move(compiled);
  compiled_.require_success();
}

const Compiled& EntryCompiler::compiled() {
  if (compiled_.compiler_name.empty()) adopt(compile_for_cuda(request_));
  compiled_.require_success();
  return compiled_;
}

const PtxModule& EntryCompiler::module() {
  compiled();
  return module_;
}

std::vector<Entry> EntryCompiler::compiled_entries() {
  std::vector<Entry> entries;
  for (const PtxFunction& function : module().functions) {
    if (function.is_kernel) entries.push_back(entry_from_symbol(function.name));
  }
  return entries;
}

std::vector<std::string> EntryCompiler::kernel_names() {
  const std::vector<Entry> entries = compiled_entries();
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const Signature& kernel : outline_.kernels) {
    const std::size_t before = names.size();
    for (const Entry& entry : entries) {
      if (entry.signature.name == kernel.name) add(entry.name);
    }
    if (names.size() == before) add(kernel.name);
  }
  for (const Entry& entry : entries) add(entry.name);
  return names;
}

}  // namespace ks::plain
