#include "inspect/second_opinion.hpp"

namespace ks {

Image render_again_on(Machine& machine, std::shared_ptr<const Program> program,
                      std::string_view path, const Renderer& shown, const FrameRequest& request) {
  Scene scene = shown.scene();
  scene.program = std::move(program);
  scene.settings.path = path;
  scene.settings.size = shown.spec().size;
  scene.settings.format = shown.spec().format;
  Renderer other(machine);
  other.configure(scene);
  const Moment moment{std::max(shown.frames() - 1, 0), static_cast<float>(request.time),
                      request.mouse, request.mouse_down};
  other.write(moment, [&](const FrameInputs& frame) {
    fill_target(frame, request.poison.value_or(float4{}), machine.clock());
    run(*scene.program, frame, machine.clock());
  });
  return other.read_frame();
}

}  // namespace ks
