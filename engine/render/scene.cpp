#include "render/scene.hpp"

#include "image/image_file.hpp"
#include "program/catalogue.hpp"

namespace ks {

FrameSpec Scene::spec() const {
  const ProgramInfo& info = program->info();
  const Size input_size = input ? input->image().size : Size{1920, 1080};
  FrameSpec frame{.size = settings.size.value_or(info.default_size.value_or(input_size)),
                  .format = settings.format.value_or(info.default_format.value_or(Format::rgba8)),
                  .in_flight = settings.in_flight};
  // Rows that start on a memory sector are written in whole sectors.
  frame.pitch = settings.pitch ? *settings.pitch : round_up<std::size_t>(frame.row_bytes(), 32);
  if (info.needs_packed_rows) frame.pitch = frame.row_bytes();
  return frame;
}

double Scene::bytes_per_frame() const {
  const FrameSpec frame = spec();
  std::size_t bytes = frame.row_bytes() * frame.size.height;
  if (program->info().reads_input) bytes += input->image().bytes.size();
  if (program->info().keeps_state && !program->info().analysis) {
    bytes += 2 * sizeof(float4) * frame.size.pixels();
  }
  return static_cast<double>(bytes);
}

Scene load_scene(const Settings& settings, const CudaDevice* device, const Scene& loaded,
                 const std::stop_token& cancel) {
  validate(settings);
  Scene scene{settings};
  if (loaded.settings.kernel == settings.kernel &&
      loaded.settings.kernel_options == settings.kernel_options) {
    scene.program = loaded.program;
  }
  if (!scene.program) {
    scene.program = load_program(settings.kernel, settings.kernel_options, device, cancel);
    if (!scene.program->info().analysis) {
      warn_of_unused(settings.kernel_options.plain, scene.program->info().name);
    }
  }
  if (settings.input.empty() && !scene.program->info().reads_input) return scene;
  if (loaded.settings.input == settings.input) scene.input = loaded.input;
  if (!scene.input) {
    scene.input = std::make_shared<InputImage>(settings.input.empty() ? make_cone()
                                                                      : read_image(settings.input));
  }
  return scene;
}

std::optional<std::string> why_unfit(const ProgramInfo& program, const PathInfo& path) {
  if (path.target == TargetKind::pointer && !program.takes_pointer) {
    return "it gives a pointer, and this kernel writes a surface";
  }
  if (path.target == TargetKind::surface && !program.takes_surface) {
    return "it gives a surface, and this kernel writes through a pointer";
  }
  return std::nullopt;
}

}  // namespace ks
