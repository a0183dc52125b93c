// draw.cu for plain __global__ kernels: what plain::Runner does each frame, written out.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/log.hpp"
#include "export/plain_values.hpp"
#include "program/plain/runner.hpp"
#include "source/text.hpp"

namespace ks::exported {
namespace {

using plain::Analysis;
using plain::Binding;
using plain::BoundPass;
using Through = plain::Field::Kind;

std::string indented(std::string_view text, std::size_t spaces = 2) {
  std::string lines;
  for (const std::string_view line : split(text.substr(0, text.find_last_not_of('\n') + 1), '\n')) {
    lines += fmt::format("{:{}}{}\n", "", line.empty() ? 0 : spaces, line);
  }
  return lines;
}

std::string inside(std::string_view head, std::string_view statements) {
  return fmt::format("{} {{\n{}}}\n", head, indented(statements));
}

/// As the file's own code would name it from outside any namespace.
std::string variable_name(const plain::BoundVariable& variable) {
  std::string name;
  const std::string full = demangle(variable.symbol);
  for (const std::string_view part : split(full, ':')) {
    if (part.empty() || part.starts_with('(') || part.starts_with("_INTERNAL_")) continue;
    name += fmt::format("::{}", part);
  }
  return name;
}

/// What holds for any kernel. Blocks that divide the width keep one without a bounds check within
/// its rows, but would change what one with a grid of its own or with warp functions draws.
plain::Verdict safe_verdict(const Analysis& analysis) {
  const auto has = [&](const char* instruction) {
    return analysis.compiled->ptx.find(instruction) != std::string::npos;
  };
  const bool has_own_grid = std::ranges::any_of(analysis.passes, [](const BoundPass& pass) {
    return !pass.options.grid.empty() && !pass.grid.uses("block_x");
  });
  const bool uses_warps = has("shfl.") || has("vote.") || has("match.") || has("redux.");
  return {
      .exact_blocks = analysis.frame.through == Through::pointer && !has_own_grid && !uses_warps,
      .own_memory = true};
}

class Writer {
 public:
  Writer(const Scene& scene, const std::optional<plain::Verdict>& trial)
      : scene_(scene),
        analysis_(*scene.program->info().analysis),
        spec_(scene.spec()),
        tried_(trial.has_value()),
        verdict_(trial.value_or(safe_verdict(analysis_))),
        controls_(pack_controls(analysis_.schema, scene.settings.controls)),
        situation_(first_situation()),
        has_canvas_(plain::needs_canvas(analysis_, verdict_, situation_, frame_target())),
        values_(scene, situation_, has_canvas_ ? "canvas" : "target", drawing_) {}

  Drawing run() && {
    refuse_what_a_run_would();
    std::string work = set_variables();
    if (analysis_.frame.from_input) {
      work += fmt::format("fill_canvas(canvas, {}, {});\n",
                          values_.pixels(*situation_.layout, spec_.size),
                          situation_.layout->pixel_bytes() * spec_.size.width);
    }
    const std::vector<BoundPass>& passes = analysis_.passes;
    for (std::size_t first = 0, end = 1; first < passes.size(); first = end++) {
      while (end < passes.size() && passes[end].options.joined) ++end;
      work += "\n" + group(std::span(passes).subspan(first, end - first));
    }
    const std::string canvas = has_canvas_ ? declare_canvas() : "";
    if (has_canvas_) work += "\n" + conversion();
    if (!tried_) warn_of_no_trial();

    drawing_.declarations = values_.declare_controls();
    drawing_.body = fmt::format("{}{}{}\n{}", declare_numbers(work), canvas, values_.declarations(),
                                indented(trim(work)));
    return std::move(drawing_);
  }

 private:
  /// Nothing is launched, so the memory only has to be of the right kind.
  [[nodiscard]] Target frame_target() {
    return {gets_pointer(scene_) ? this : nullptr,
            0,
            static_cast<unsigned>(spec_.pitch),
            spec_.size.width,
            spec_.size.height,
            spec_.format};
  }

  plain::Situation first_situation() {
    plain::Situation situation{
        .size = spec_.size,
        .input_size = analysis_.reads_input ? scene_.input->image().size : spec_.size,
        .time = static_cast<float>(scene_.settings.time),
        .controls = controls_,
        .block = scene_.settings.shape.block,
        .exact_blocks = verdict_.exact_blocks,
        .layout = &analysis_.frame_layout(spec_.format),
        .target = frame_target()};
    situation.target.pitch = plain::drawing_pitch(analysis_, situation, verdict_);
    return situation;
  }

  /// Such as a grid without blocks, or a value that its argument cannot hold.
  void refuse_what_a_run_would() const {
    const plain::Resolver nowhere = [](const Binding&, const std::string&) { return 0; };
    plain::Swaps swaps;
    plain::plan_launches(analysis_, situation_, swaps, nowhere);
    for (const plain::BoundVariable& variable : analysis_.variables) {
      for (const Binding& each : variable.bindings) {
        if (each.chosen) plain::variable_bytes(each, situation_, nowhere);
      }
    }
  }

  void warn_of_no_trial() const {
    std::string text =
        "there was no trial launch on a GPU, so the kernels draw into padded memory that is then "
        "copied";
    plain::Situation usual = situation_;
    usual.exact_blocks = false;
    for (const BoundPass& pass : analysis_.passes) {
      const Size block = plain::shape_of(pass, situation_).block;
      if (block == plain::shape_of(pass, usual).block) continue;
      text += fmt::format(", and '{}' gets {} blocks, which divide the width", pass.options.entry,
                          to_string(block));
    }
    log(LogLevel::warning, text);
  }

  /// Those of the formulas' variables that `work` uses.
  [[nodiscard]] std::string declare_numbers(const std::string& work) const {
    std::string text = fmt::format(
        "  // The memory below is made for this frame. For another, export again.\n"
        "  constexpr double w = {}, h = {};\n  require_frame(target, w, h, {}, {});\n",
        spec_.size.width, spec_.size.height, literal(spec_.format), spec_.pitch);
    const std::vector<Token> tokens = lex(work).tokens;
    const auto declare = [&](const char* name, const auto& value) {
      const auto is_use = [&](const Token& a, const Token& b) { return a != "." && b == name; };
      if (std::ranges::adjacent_find(tokens, is_use) == tokens.end()) return;
      text += fmt::format("  const double {} = {};\n", name, value);
    };
    declare("input_w", situation_.input_size.width);
    declare("input_h", situation_.input_size.height);
    declare("pitch", situation_.target.pitch);
    declare("time", "moment.time");
    declare("frame", "moment.frame");
    declare("mouse_x", "moment.mouse.x");
    declare("mouse_y", "moment.mouse.y");
    declare("mouse_down", "moment.mouse_down");
    return text;
  }

  std::string set_variables() {
    std::string once;
    std::string always;
    for (const plain::BoundVariable& variable : analysis_.variables) {
      for (const Binding& binding : variable.bindings) {
        if (!binding.chosen) continue;
        const bool changes = !variable.access.writes && (binding.kind == Binding::Kind::formula ||
                                                         binding.kind == Binding::Kind::control);
        (changes ? always : once) +=
            fmt::format("set_variable((const void*)&{}, {}, {});\n", variable_name(variable),
                        binding.field.offset, values_.variable(binding));
      }
    }
    return (once.empty() ? "" : inside("if (moment.frame == 0)", once)) + always;
  }

  /// A pass, and those that are joined to it.
  std::string group(std::span<const BoundPass> passes) {
    const PassOptions& head = passes.front().options;
    variables_["step"] = head.repeat > 1 ? "double(step)" : "0.0";
    std::string text;
    for (const BoundPass& pass : passes) text += launch(pass);
    if (head.repeat > 1) {
      text = inside(fmt::format("for (int step = 0; step < {}; ++step)", head.repeat), text);
    }
    return head.once ? inside("if (moment.frame == 0)", text) : text;
  }

  /// A template's arguments are read where the file's own names are not hidden.
  std::string kernel_of(const BoundPass& pass) {
    const std::string& entry = pass.options.entry;
    if (!entry.ends_with('>')) return "::" + entry;
    std::string name = fmt::format("{}_of_pass_{}", identifier(entry.substr(0, entry.find('<'))),
                                   &pass - analysis_.passes.data() + 1);
    drawing_.after_kernel += fmt::format("\nstatic const auto {} = &{};\n", name, entry);
    return name;
  }

  std::string launch(const BoundPass& pass) {
    const Size block = plain::shape_of(pass, situation_).block;
    variables_["block_x"] = literal(block.width);
    variables_["block_y"] = literal(block.height);
    Expression::Variables rows{{"pitch", situation_.target.pitch}};
    plain::add_row_lengths(rows, analysis_, pass, situation_);
    rows.erase("pitch");
    for (const auto& [name, value] : rows) variables_[name] = literal(value);

    const auto count = [&](const plain::Formula& formula, std::size_t part) {
      return fmt::format("round_up({})", expression(formula, part, variables_));
    };
    const std::string kernel = kernel_of(pass);
    std::vector<std::string> grid(pass.grid.size());
    for (std::size_t i = 0; i < grid.size(); ++i) grid[i] = count(pass.grid, i);
    std::string shared;
    if (!pass.shared.empty()) {
      shared = fmt::format(",\n    allow_shared_bytes((const void*){}, {})", kernel,
                           count(pass.shared, 0));
    } else if (pass.facts.dynamic_shared) {
      shared = fmt::format(",\n    usual_shared_bytes((const void*){})", kernel);
    }
    std::vector<std::string> arguments(pass.argument_bytes.size());
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      arguments[i] = values_.argument(pass, i, variables_);
    }
    std::string text = fmt::format(
        "{}<<<dim3({}), dim3({}, {}){}>>>({}check_launch({});\n", kernel, fmt::join(grid, ", "),
        block.width, block.height, shared,
        arguments.empty() ? ");\n"
                          : "\n" + indented(fmt::format("{});", fmt::join(arguments, ",\n")), 4),
        cpp_string(pass.options.entry));
    for (const auto& [first, second] : pass.options.swaps) {
      text += fmt::format("std::swap({}, {});\n", values_.buffer(first), values_.buffer(second));
    }
    return text;
  }

  [[nodiscard]] plain::Padding canvas_padding() const {
    return (tried_ ? plain::grid_padding : plain::trial_padding)(analysis_, situation_);
  }

  [[nodiscard]] bool draws_frame() const {
    return std::ranges::any_of(analysis_.passes,
                               [](auto& pass) { return pass.find(Binding::Kind::frame); });
  }

  std::string declare_canvas() {
    drawing_.headers = "#include \"support/canvas.hpp\"\n";
    for (const std::string name : {"support/canvas.hpp", "support/canvas.cpp"}) {
      drawing_.files[name] = from_template(name);
    }
    for (const std::string name : {"convert.hpp", "convert.cu"}) {
      drawing_.files["support/" + name] = own_source(name);
    }
    if (!draws_frame()) return "";

    const unsigned pitch = situation_.target.pitch;
    std::string call = fmt::format("make_canvas(target, {}, {})", pitch, margins(canvas_padding()));
    if (analysis_.frame.through == Through::surface) {
      call = fmt::format("\n      make_surface_canvas(target, {}, {}, {})",
                         pitch / situation_.layout->pixel_bytes(), canvas_padding().total() / pitch,
                         literal(plain::texel_format(*situation_.layout)));
    }
    return fmt::format(
        "{}  static const ks::Target canvas ={}{};\n",
        tried_
            ? ""
            : "  // No trial launch showed that the kernels write all of the frame and no more,\n"
              "  // so they draw here. An export on a machine with a GPU may save the copy.\n",
        call.starts_with('\n') ? "" : " ", call);
  }

  /// Where threads reach past a row's end, any write past the last row shows that they spill.
  [[nodiscard]] std::string overrun_check() const {
    if (tried_ || analysis_.frame.through != Through::pointer) return "";
    const plain::Padding grid = plain::grid_padding(analysis_, situation_);
    const bool may_spill =
        situation_.layout->pixel_bytes() * plain::reach_of(analysis_, situation_).width >
        situation_.target.pitch;
    return fmt::format("if (moment.frame == 0) refuse_overrun(canvas, {}, {});\n",
                       grid.bytes + (may_spill ? 0 : grid.after),
                       grid.bytes + canvas_padding().after);
  }

  std::string conversion() {
    const plain::ConvertSource source = plain::conversion_source(analysis_, verdict_, situation_);
    const std::optional<plain::View>& view = analysis_.view;
    return overrun_check() +
           fmt::format(
               "// From {}. The last four numbers say which samples red, green, blue and alpha "
               "are.\n"
               "convert_to_frame({{{}, {}, {}, {}, {}, {},\n                  {}, {}, {}, {}}}, "
               "target);\n",
               (view ? view->layout : situation_.layout)->name,
               view ? values_.buffer(view->buffer) + ", 0" : "canvas.pixels, canvas.surface",
               source.bytes, source.pitch, source.step, literal(source.type), source.doubles,
               source.red, source.green, source.blue, source.alpha);
  }

  const Scene& scene_;
  const Analysis& analysis_;
  FrameSpec spec_;
  bool tried_;
  plain::Verdict verdict_;
  std::vector<std::byte> controls_;
  plain::Situation situation_;
  bool has_canvas_;
  Drawing drawing_;
  PlainValues values_;
  Words variables_{{"input_pitch", "0.0"}, {"input_stride", "0.0"}};  // of the launch in hand
};

}  // namespace

Drawing draw_plain(const Scene& scene, const std::optional<plain::Verdict>& trial) {
  return Writer(scene, trial).run();
}

}  // namespace ks::exported
