// draw.cu for per-pixel kernels, and for the built-in downsample.
#include <algorithm>

#include "compile/compilers.hpp"
#include "compile/own_names.hpp"
#include "export/drawing.hpp"
#include "export/pass_drawing.hpp"
#include "export/text.hpp"
#include "program/downsample_plan.hpp"
#include "program/pixel_plan.hpp"

namespace ks::exported {
namespace {

std::string member_value(const Control& control, const ControlValue& value) {
  if (control.choices.empty()) return literal(value, control.type());
  const auto choice = std::ranges::find(control.choices, value[0], &Control::Choice::value);
  if (choice == control.choices.end()) {
    return fmt::format("decltype(Params::{})({})", control.name, literal(value, control.type()));
  }
  return fmt::format("decltype(Params::{})::{}", control.name, choice->name);
}

/// A camera's controls, such as "camera.yaw", go into braces of their own.
std::string declare_params(const ControlSchema& schema, const ControlTexts& texts,
                           const std::string& type) {
  std::string members;
  std::string camera;
  for (const Control& control : schema.controls) {
    const std::size_t dot = control.name.find('.');
    const std::string owner = dot == std::string::npos ? "" : control.name.substr(0, dot);
    if (owner != camera && !camera.empty()) members += "\n    },";
    if (owner != camera && !owner.empty()) members += fmt::format("\n    .{} = {{", owner);
    camera = owner;
    members += fmt::format("\n    {}.{} = {},", camera.empty() ? "" : "    ",
                           camera.empty() ? control.name : control.name.substr(dot + 1),
                           member_value(control, control_value(control, texts)));
    if (!control.help.empty()) members += "  // " + comment(control.help);
  }
  if (!camera.empty()) members += "\n    },";
  return fmt::format("using Params = {};\n\nParams controls{{{}{}}};\n\n", type, members,
                     members.empty() ? "" : "\n");
}

/// These must come before the first of Kernelscope's headers.
std::string own_name_defines(const ProgramInfo& info) {
  if (!info.file) return "";
  return define_lines({.defines = defines_for_own_names(*info.file)}, true);
}

std::string argument_of(const DownsamplePass& pass, const FramePlan& plan) {
  const Resource& from = plan.resources[pass.from];
  const auto output = [&](const downsample::Output& to) {
    return fmt::format("{{target, {}, {}, {}}}",
                       pass.partial ? plan.resources[*pass.partial].name : "nullptr",
                       to.partial_pitch, to.encode_srgb);
  };
  if (const auto* box = std::get_if<downsample::BoxPass>(&pass.argument)) {
    return fmt::format("BoxPass{{{}, {}, {}, {}, {{{}, {}}}, {}, {}, {}, {}, {}}}", from.name,
                       box->channels, output(box->output),
                       literal({box->scale.x, box->scale.y}, {Scalar::float32, 2}),
                       box->cut_shift.x, box->cut_shift.y, box->tile_cells, box->strip_cells,
                       box->team_shift, box->row_shift, box->has_small_cells);
  }
  const auto& area = std::get<downsample::AreaPass>(pass.argument);
  const std::string input =
      from.kind == Resource::Kind::input
          ? from.name
          : fmt::format("{{{}, {}, {}, {}, {}, {}}}", from.name, area.input.pitch, area.input.width,
                        area.input.height, area.input.channels, literal(area.input.type));
  return fmt::format("AreaPass{{{},\n               {}, {{{}, {}}}, {{{}, {}}}, {}, {}}}", input,
                     output(area.output), area.columns.inputs, area.columns.outputs,
                     area.rows.inputs, area.rows.outputs, area.tile_columns, area.team_shift);
}

}  // namespace

Drawing draw_per_pixel(const Scene& scene, const FrameParams& params) {
  const ProgramInfo& info = scene.program->info();
  const Size block = pixel_block(params);
  const std::string params_type = info.pipeline
                                      ? params_type_of(*info.pipeline)
                                      : "ks::detail::ShadeForm<decltype(::shade)>::Params";
  Drawing drawing{
      .headers =
          fmt::format("\n{}#include <kernelscope/detail/wrapper.cuh>\n", own_name_defines(info)),
      .declarations = declare_params(info.schema, scene.settings.controls, params_type)};
  std::string more;
  if (info.reads_input) {
    more += "\n" + drawing.declare(input_resource(params), "input", scene) +
            "  launch.input = input;\n";
  }
  if (info.reads_previous) more += from_template("previous.cu");
  if (info.pipeline) more += add_passes(scene, params, drawing);
  drawing.declarations += "KS_DEFINE_CUDA_KERNEL(shade_pixels, ::shade)\n\n";
  drawing.body = from_template(
      "per_pixel.cu",
      {{"pixels_per_thread", fmt::to_string(pixels_per_thread(params))},
       {"block", fmt::format("{}, {}", block.width, block.height)},
       {"more", more},
       {"arguments", info.pipeline ? arguments_of(info.pipeline->shade) : "controls"}});
  return drawing;
}

Drawing draw_downsample(const Scene& scene, const FrameParams& params) {
  const DownsamplePlan plan = plan_downsample(params);
  Drawing drawing{.declarations = "using namespace ks::downsample;\n\n"};
  std::string& body = drawing.body;
  body = fmt::format(
      "  // These passes were planned for the two sizes, with filter={} and linear={}.\n"
      "  require_frame(target, {}, {}, {}, target.pitch);\n",
      plan.choice.filter == downsample::Filter::box ? "box" : "area", plan.choice.linear,
      params.frame.width, params.frame.height, literal(params.frame.format));
  for (const Resource& resource : plan.resources) {
    if (resource.kind != Resource::Kind::frame)
      body += drawing.declare(resource, resource.name, scene);
  }
  for (std::size_t i = 0; i < plan.steps.size(); ++i) {
    const auto& launch = std::get<LaunchStep>(plan.steps[i]);
    const DownsamplePass& pass = plan.passes[i];
    body +=
        fmt::format("\n  {}<<<dim3({}, {}), dim3({}, {})>>>(\n      {});\n  check_launch({});\n",
                    pass.kernel, launch.grid.x, launch.grid.y, launch.block.x, launch.block.y,
                    argument_of(pass, plan), cpp_string(launch.name));
    if (drawing.files.emplace("kernel/" + pass.file, own_source(pass.file)).second) {
      drawing.after_kernel += fmt::format("#include \"kernel/{}\"\n", pass.file);
    }
  }
  for (const std::string name : {"passes.hpp", "footprint.hpp"}) {
    drawing.files["kernel/" + name] = own_source(name);
  }
  return drawing;
}

}  // namespace ks::exported
