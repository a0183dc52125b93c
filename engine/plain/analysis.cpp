#include "plain/analysis.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "plain/assembly.hpp"
#include "plain/defaults.hpp"
#include "plain/shape.hpp"

namespace ks::plain {
namespace {

using Kind = Binding::Kind;

/// Only device code is compiled, so an #if on the architecture has one answer.
Outline outline_for(KernelSource source, int architecture) {
  source.options.defines.push_back(fmt::format("__CUDA_ARCH__={}0", architecture));
  return read_outline(source.preprocessed());
}

void refuse_texture_references(const Outline& outline) {
  if (!outline.texture_reference) return;
  fail(
      "{0}: '{1}' is a texture reference, which CUDA 12 removed; drop it, give the kernel the "
      "argument 'cudaTextureObject_t {1}', and fetch with the type named, as in 'tex2D<float>({1}, "
      "x, y)'",
      outline.source.place(*outline.texture_reference), outline.texture_reference->text);
}

/// One for each field of each argument. Only the compiler's word on their sizes is trusted.
std::vector<Binding> read_bindings(const Entry& entry, const PtxFunction& kernel,
                                   const Outline& outline) {
  std::vector<Binding> bindings;
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const std::size_t bytes = kernel.parameters[i].bytes;
    const bool readable = entry.signature.arguments.size() == kernel.parameters.size();
    const Declarator argument =
        readable ? entry.signature.arguments[i] : Declarator{fmt::format("arg{}", i + 1)};
    Type type = read_type(outline, argument, entry.substitution);
    if (!readable || (type.is_known() && type.bytes != bytes)) {
      type = unknown_type(
          type.spelling,
          readable ? fmt::format("it reads as {} bytes, and compiles to {}", type.bytes, bytes)
                   : "a macro hides the kernel's arguments");
      type.fields[0].name = argument.name;
    }
    if (!type.is_known()) type.fields[0].bytes = bytes;
    for (const Field& field : type.fields) {
      Binding& binding = bindings.emplace_back(Binding{field, i});
      if (!binding.is(Field::Kind::pointer) && !binding.is(Field::Kind::surface)) continue;
      binding.access = argument_access(kernel, i, field.offset);
      if (field.read_only) binding.access.writes = false;
      if (!field.element) continue;
      binding.element_bytes =
          entry.element_bytes[i] > 0 ? entry.element_bytes[i] : field.element->bytes;
      if (field.element->is_known() && field.element->bytes != binding.element_bytes) {
        binding.field.element = std::make_shared<Type>(unknown_type(field.element->spelling, ""));
      }
    }
  }
  return bindings;
}

class Analyser {
 public:
  Analyser(const KernelSource& source, const PlainOptions& options, int architecture,
           const std::stop_token& cancel)
      : options_(options),
        outline_(outline_for(source, architecture)),
        compiler_({.source = source, .architecture = architecture, .cancel = cancel}, outline_) {}

  Analysis run() && {
    refuse_texture_references(outline_);
    const bool found = attempt([&] { find_entries(); });
    analysis_.compiled = std::make_shared<Compiled>(compiler_.compiled());  // throws its errors
    analysis_.kernels = compiler_.kernel_names();
    if (found) bind_all();
    return std::move(analysis_);
  }

 private:
  template <typename Step>
  bool attempt(Step step, const std::string& about = "") {
    try {
      step();
      return true;
    } catch (const Error& error) {
      analysis_.problems.emplace_back(error.kind(), about + error.what());
      return false;
    }
  }

  void find_entries() {
    for (const std::string& text : options_.passes) {
      passes_.push_back(parse_pass(text));
      entries_.push_back(compiler_.find(passes_.back().entry));
      if (!passes_.back().joined) continue;
      if (passes_.size() == 1) fail_usage("the first pass has none before it to be joined to");
      passes_.back().once = passes_[passes_.size() - 2].once;
    }
    if (needs_entry(options_, passes_)) {
      passes_.emplace_back();
      entries_.push_back(options_.entry.empty() ? compiler_.choose(entries_)
                                                : compiler_.find(options_.entry));
      chose_entry_ = options_.entry.empty();
    }
    compiler_.compile(entries_);
  }

  void bind_all() {
    for (std::size_t i = 0; i < passes_.size(); ++i) add_pass(passes_[i], entries_[i]);
    const std::size_t own = std::ranges::count_if(analysis_.kernels, [](const std::string& name) {
      return !name.starts_with("cub::") && !name.starts_with("thrust::");
    });
    if (chose_entry_ && own > passes_.size()) {
      analysis_.notes.push_back(fmt::format("of {} kernels, '{}' runs; --entry picks another", own,
                                            entries_.back().name));
    }
    find_variables(analysis_, outline_, compiler_.module());
    apply_choices();
    // The last pass of a frame draws it, unless the user has said which does.
    const bool drawn =
        std::ranges::any_of(analysis_.passes, [](auto& p) { return p.find(Kind::frame); });
    const auto last =
        std::ranges::find(passes_.rbegin(), passes_.rend(), false, &PassOptions::once);
    for (std::size_t i = 0; i < passes_.size(); ++i) {
      BoundPass& pass = analysis_.passes[i];
      bind_defaults(
          pass, entries_[i], outline_,
          {.gets_frame = !drawn && &passes_[i] == &*last, .has_layout = !options_.layout.empty()});
      attempt([&] { shape(pass); }, fmt::format("the launch of '{}': ", pass.options.entry));
      report_unbound(pass);
    }
    collect_controls(analysis_);
    attempt([&] { collect_buffers(analysis_, outline_); });
    attempt([&] { describe_view(analysis_, options_.view); });
    attempt([&] { describe_frame(analysis_, options_, outline_); });
    describe_sizes(analysis_, outline_);
    warn_of_unset_variables(analysis_);
  }

  void add_pass(const PassOptions& options, const Entry& entry) {
    const PtxFunction* kernel = compiler_.module().find(entry.symbol);
    if (kernel == nullptr) fail("'{}' is not in the compiled code", entry.name);
    BoundPass& pass = analysis_.passes.emplace_back(BoundPass{options, entry.symbol});
    pass.options.entry = entry.name;
    if (entry.is_in_source) pass.place = outline_.source.place(entry.signature.place);
    pass.facts = read_facts(compiler_.module(), *kernel);
    for (const auto& parameter : kernel->parameters) pass.argument_bytes.push_back(parameter.bytes);
    pass.bindings = read_bindings(entry, *kernel, outline_);
  }

  void shape(BoundPass& pass) {
    PassOptions& own = pass.options;
    inherit_shape(own, options_);
    infer_shape(pass, outline_);
    if (!pass.why_shape.empty()) {
      analysis_.notes.push_back(fmt::format("{}: {}", own.entry, pass.why_shape));
    }
    if (pass.facts.dynamic_shared && pass.shared.empty()) {
      analysis_.notes.push_back(
          fmt::format("{}: it has an extern __shared__ array, so it gets all of 48 KiB; --shared "
                      "gives the size",
                      own.entry));
    }
  }

  /// Returns whether anything has that name.
  bool choose(std::vector<Binding>& bindings, const std::string& name, const std::string& text) {
    const auto binding =
        std::ranges::find(bindings, name, [](auto& each) { return each.field.name; });
    if (binding == bindings.end()) return false;
    const bool done =
        attempt([&] { assign(*binding, text, outline_); }, fmt::format("cannot bind '{}': ", name));
    if (!done) binding->kind = Kind::unbound;
    binding->text = text;
    binding->why = done ? "as chosen" : analysis_.problems.back().what();
    binding->chosen = true;
    return true;
  }

  void refuse_name(const std::string& name, const std::vector<const Binding*>& among) {
    std::set<std::string> names;
    for (const Binding* binding : among) names.insert(binding->field.name);
    analysis_.problems.emplace_back(
        ErrorKind::usage, fmt::format("there is nothing called '{}' to bind; choose from {}", name,
                                      fmt::join(names, ", ")));
  }

  void apply_choices() {
    for (const auto& [name, text] : options_.bindings) {
      bool found = false;
      for (BoundPass& pass : analysis_.passes) {
        found |= pass.options.bindings.contains(name) || choose(pass.bindings, name, text);
      }
      for (BoundVariable& variable : analysis_.variables) {
        if (!found) found = choose(variable.bindings, name, text);
      }
      if (!found) refuse_name(name, analysis_.all_bindings());
    }
    for (BoundPass& pass : analysis_.passes) {
      std::vector<const Binding*> own;
      own.reserve(pass.bindings.size());
      for (const Binding& binding : pass.bindings) own.push_back(&binding);
      for (const auto& [name, text] : pass.options.bindings) {
        if (!choose(pass.bindings, name, text)) refuse_name(name, own);
      }
    }
    for (BoundVariable& variable : analysis_.variables) {
      for (Binding& binding : variable.bindings) attempt([&] { finish_variable(binding); });
    }
  }

  static void finish_variable(Binding& binding) {
    if (binding.kind == Kind::frame) {
      fail_usage("'{}' is a variable, and only an argument can get the frame", binding.field.name);
    }
    for (const char* name :
         {"step", "block_x", "block_y", "stride", "input_pitch", "input_stride"}) {
      if (!binding.formula.uses(name)) continue;
      fail_usage("'{}' is a variable, and only an argument can use '{}'", binding.field.name, name);
    }
    if (binding.kind != Kind::input || binding.layout != nullptr) return;
    binding.layout = binding.field.element ? usual_layout(*binding.field.element) : nullptr;
    if (binding.layout == nullptr) {
      fail_usage("'{}' needs the input's layout, as in input(rgba32f)", binding.field.name);
    }
  }

  void report_unbound(const BoundPass& pass) {
    for (const Binding& binding : pass.bindings) {
      if (binding.kind != Kind::unbound || binding.why.starts_with("cannot bind")) continue;
      std::vector<std::string> examples = suggestions(binding);
      examples.resize(std::min<std::size_t>(examples.size(), 5));
      analysis_.problems.emplace_back(
          ErrorKind::failed,
          fmt::format("{}{}cannot bind '{}' ({}) of '{}': {}; give it --bind {}={}", pass.place,
                      pass.place.empty() ? "" : ": ", binding.field.name, binding.field.spelling,
                      pass.options.entry, binding.why, binding.field.name,
                      fmt::join(examples, " or ")));
    }
  }

  const PlainOptions& options_;
  Outline outline_;
  EntryCompiler compiler_;
  std::vector<PassOptions> passes_;
  std::vector<Entry> entries_;  // one for each pass
  bool chose_entry_ = false;
  Analysis analysis_;
};

}  // namespace

const Binding* BoundPass::find(Binding::Kind kind) const {
  const auto found = std::ranges::find(bindings, kind, &Binding::kind);
  return found == bindings.end() ? nullptr : &*found;
}

void Analysis::require_runnable() const {
  if (problems.empty()) return;
  std::vector<std::string> lines;
  for (const Error& problem : problems) {
    if (std::ranges::count(lines, problem.what()) == 0) lines.emplace_back(problem.what());
  }
  throw Error(problems.front().kind(), fmt::to_string(fmt::join(lines, "\n")));
}

const Layout& Analysis::frame_layout(Format format) const {
  const Layout& shown = layout_of(format);
  const bool follows = frame.layout == nullptr ||
                       (frame.channel_by_channel && !view && frame.layout->has_samples_of(shown));
  return follows ? shown : *frame.layout;
}

std::optional<Format> Analysis::default_format() const {
  const Layout* layout = view ? view->layout : frame.layout;
  if (layout == nullptr) return std::nullopt;
  return layout->nearest_format();
}

std::vector<const Binding*> Analysis::all_bindings() const {
  std::vector<const Binding*> all;
  for (const BoundPass& pass : passes) {
    for (const Binding& binding : pass.bindings) all.push_back(&binding);
  }
  for (const BoundVariable& variable : variables) {
    for (const Binding& binding : variable.bindings) all.push_back(&binding);
  }
  return all;
}

Analysis analyse(const KernelSource& source, const PlainOptions& options, int architecture,
                 const std::stop_token& cancel) {
  return Analyser(source, options, architecture, cancel).run();
}

}  // namespace ks::plain
