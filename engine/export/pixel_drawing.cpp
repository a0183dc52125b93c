// draw.cu for per-pixel kernels, and for the built-in downsample.
#include <algorithm>

#include "export/drawing.hpp"
#include "export/text.hpp"
#include "gpu/cuda_formats.hpp"
#include "kernels/downsample/passes.hpp"
#include "program/downsample_program.hpp"
#include "program/plain/memory.hpp"

namespace ks::exported {
namespace {

/// Without a card to size the grid for: a few save most of the time that starting blocks takes.
constexpr int usual_pixels_per_thread = 4;

std::string member_value(const Control& control, const ControlValue& value) {
  if (control.choices.empty()) return literal(value, control.type());
  const auto choice = std::ranges::find(control.choices, value[0], &Control::Choice::value);
  if (choice == control.choices.end()) {
    return fmt::format("decltype(Params::{})({})", control.name, literal(value, control.type()));
  }
  return fmt::format("decltype(Params::{})::{}", control.name, choice->name);
}

std::string declare_params(const ControlSchema& schema, const ControlTexts& texts) {
  std::string members;
  for (const Control& control : schema.controls) {
    members += fmt::format("\n    .{} = {},", control.name,
                           member_value(control, control_value(control, texts)));
    if (!control.help.empty()) members += "  // " + comment(control.help);
  }
  return fmt::format(
      "using Params = ks::detail::ShadeForm<decltype(::shade)>::Params;\n\n"
      "Params controls{{{}{}}};\n\n",
      members, members.empty() ? "" : "\n");
}

std::string declare_input(Drawing& drawing, const Image& image) {
  return fmt::format(
      "  static const ks::detail::Input input =\n      upload_image({}, {}, {}, {}, {});\n",
      drawing.add_data("input", image.bytes), image.size.width, image.size.height, image.channels,
      literal(image.type));
}

/// CUDA has no textures with three channels.
std::string declare_texture(Drawing& drawing, const Image& image) {
  const plain::Layout& rgba = *plain::with_channels({.type = image.type}, "rgba");
  const bool widen = image.channels == 3;
  return fmt::format(
      "  static const cudaTextureObject_t input = make_texture(\n      {}, {}, {}, {});\n",
      drawing.add_data("input", widen ? plain::pack_image(image, rgba, image.size) : image.bytes),
      image.size.width, image.size.height,
      texture_arguments(channel_format(widen ? 4 : image.channels, image.type),
                        plain::describe_sampling({}, rgba)));
}

/// Pass number N leaves its means in partial_N, unless it is the last.
std::string output_of(const downsample::Output& output, std::size_t number) {
  return fmt::format("{{target, {}, {}, {}}}",
                     output.partial != nullptr ? fmt::format("partial_{}", number) : "nullptr",
                     output.partial_pitch, output.encode_srgb);
}

struct Call {
  std::string file;
  std::string kernel;
  std::string argument;
};

Call downsample_call(Pass& pass, std::size_t number) {
  const void* argument = pass.arguments.addresses().front();
  if (pass.kernel == downsample::box_kernel()) {
    const auto& box = *static_cast<const downsample::BoxPass*>(argument);
    return {"box.cu", "downsample_box",
            fmt::format("BoxPass{{input, {}, {}, {}, {}, {}, {}}}", box.channels, box.decode_srgb,
                        output_of(box.output, number),
                        literal({box.scale.x, box.scale.y}, {Scalar::float32, 2}), box.cells_x,
                        box.cells_y)};
  }
  const auto& area = *static_cast<const downsample::AreaPass*>(argument);
  const detail::Input& from = area.input;
  const std::string input =
      number == 1 ? "input"
                  : fmt::format("{{partial_{}, {}, {}, {}, {}, {}}}", number - 1, from.pitch,
                                from.width, from.height, from.channels, literal(from.type));
  const std::string value =
      fmt::format("AreaPass{{{},\n               {}, {{{}, {}}}, {{{}, {}}}, {}, {}}}", input,
                  output_of(area.output, number), area.columns.inputs, area.columns.outputs,
                  area.rows.inputs, area.rows.outputs, area.tile_columns, area.team_shift);
  if (pass.kernel == downsample::area_2x2_kernel()) {
    return {"area_2x2.cu", "downsample_area_2x2", value};
  }
  return {"area.cu",
          fmt::format("downsample_area<{}, {}>", literal(from.type),
                      pass.kernel == downsample::area_kernel(from.type, true)),
          value};
}

}  // namespace

Drawing draw_per_pixel(const Scene& scene, const std::optional<CudaDevice>& device) {
  const ProgramInfo& info = scene.program->info();
  const LaunchShape& shape = scene.settings.shape;
  const Size block = shape.block.value_or(default_block(!gets_pointer(scene)));
  const int pixels_per_thread = shape.pixels_per_thread.value_or(
      device ? default_pixels_per_thread(scene.spec().size, *device) : usual_pixels_per_thread);

  Drawing drawing{.headers = "\n#include <kernelscope/detail/wrapper.cuh>\n",
                  .declarations = declare_params(info.schema, scene.settings.controls) +
                                  "KS_DEFINE_CUDA_KERNEL(shade_pixels, ::shade)\n\n"};
  std::string more;
  if (info.reads_input) {
    more += "\n" + declare_input(drawing, scene.input->image()) + "  launch.input = input;\n";
  }
  if (info.keeps_state) more += from_template("previous.cu");
  drawing.body =
      from_template("per_pixel.cu", {{"pixels_per_thread", fmt::to_string(pixels_per_thread)},
                                     {"block", fmt::format("{}, {}", block.width, block.height)},
                                     {"more", more}});
  return drawing;
}

Drawing draw_downsample(const Scene& scene) {
  const std::vector<std::byte> controls =
      pack_controls(scene.program->info().schema, scene.settings.controls);
  const auto& params = *reinterpret_cast<const downsample::Params*>(controls.data());
  const Image& image = scene.input->image();
  const FrameSpec spec = scene.spec();
  const bool is_box = params.filter == downsample::Filter::box;

  Drawing drawing{.declarations = "using namespace ks::downsample;\n\n"};
  std::string& body = drawing.body;
  body = fmt::format(
      "  // These passes were planned for the two sizes, with filter={} and linear={}.\n"
      "  require_frame(target, {}, {}, {}, target.pitch);\n",
      is_box ? "box" : "area", params.linear, spec.size.width, spec.size.height,
      literal(spec.format));
  body += is_box ? declare_texture(drawing, image) : declare_input(drawing, image);

  int partials = 0;
  const auto declare_partial = [&](const std::string& /*name*/, std::size_t bytes) -> void* {
    body += fmt::format("  static const Pointer partial_{} = allocate({});\n", ++partials, bytes);
    return &partials;  // anything but null
  };
  std::vector<Pass> passes = plan_downsample(
      params,
      {.target = {.width = spec.size.width, .height = spec.size.height},
       .input = {nullptr, 0, image.size.width, image.size.height, image.channels, image.type},
       .buffer = declare_partial});
  for (std::size_t i = 0; i < passes.size(); ++i) {
    Pass& pass = passes[i];
    const Call call = downsample_call(pass, i + 1);
    body += fmt::format(
        "\n  {}<<<dim3({}, {}), dim3({}, {})>>>(\n      {});\n  check_launch({});\n", call.kernel,
        pass.grid.x, pass.grid.y, pass.block.x, pass.block.y, call.argument, cpp_string(pass.name));
    if (drawing.files.emplace("kernel/" + call.file, own_source(call.file)).second) {
      drawing.after_kernel += fmt::format("#include \"kernel/{}\"\n", call.file);
    }
  }
  for (const std::string name : {"passes.hpp", "footprint.hpp"}) {
    drawing.files["kernel/" + name] = own_source(name);
  }
  return drawing;
}

}  // namespace ks::exported
