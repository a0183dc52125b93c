#include "render/renderer.hpp"

#include "core/error.hpp"
#include "program/catalogue.hpp"

namespace ks {

void fill_target(const FrameInputs& frame, float4 color, StageClock& clock) {
  const auto fill = load_program("fill", {}, frame.context.cuda());
  const auto controls = std::as_bytes(std::span(&color, 1));
  run(*fill, {frame.context, frame.target, nullptr, controls, {}, {}, frame.scratch}, clock);
}

/// Null where the present target already is what is asked for.
std::unique_ptr<FrameTarget> Renderer::target_on(const PathInfo& path, const Scene& scene) {
  if (const auto reason = why_unfit(scene.program->info(), path)) fail("{}", *reason);
  const FrameSpec frame = scene.spec();
  if (target_ && target_->info().name == path.name && spec() == frame) return nullptr;
  if (const auto& reason = machine_.why_unavailable(path)) fail("{}", *reason);
  return std::make_unique<FrameTarget>(path,
                                       Path::Setup{machine_.context(), machine_.clock(), frame});
}

std::unique_ptr<FrameTarget> Renderer::target_for(const Scene& scene) {
  const bool automatic = scene.settings.path == "auto";
  std::string reason;
  for (const PathInfo* candidate : candidate_paths(scene.settings.path)) {
    const PathInfo& path = *candidate;
    if (automatic && !reason.empty() && why_unfit(scene.program->info(), path)) continue;
    try {
      auto target = target_on(path, scene);
      fallback_reason_ = path.name == "host" && machine_.cuda() != nullptr ? reason : "";
      return target;
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::failed) throw;
      reason = error.what();
    }
  }
  if (automatic) fail("no path can run this kernel here: {}", reason);
  fail("the path '{}' cannot run here: {}", scene.settings.path, reason);
}

void Renderer::configure(Scene scene) {
  const ProgramInfo& info = scene.program->info();
  std::vector<std::byte> controls = pack_controls(info.schema, scene.settings.controls);
  std::unique_ptr<FrameTarget> target = target_for(scene);
  if (!fallback_reason_.empty()) {
    machine_.warn_once("frames go through host memory, without interop: " + fallback_reason_);
  }

  if (scene.program != scene_.program || scene.input != scene_.input ||
      scene.spec().size != spec().size || (info.schema.reset_on_change && controls != controls_)) {
    restart();
  }
  if (target) {
    if (target_ && target_->view()) last_shown_ = std::move(target_);
    target_ = std::move(target);
  }
  scene_ = std::move(scene);
  controls_ = std::move(controls);
}

void Renderer::configure(const Settings& settings) {
  configure(load_scene(settings, machine_.cuda(), scene_));
}

void Renderer::restart() {
  // Queued launches may still use the buffers, the input and the code that are about to go.
  if (machine_.cuda() != nullptr) finish(machine_.context().stream());
  scratch_.clear();
  frames_ = 0;
}

FrameInputs Renderer::inputs_for(const Destination& destination, const Moment& moment) {
  return {.context = machine_.context(),
          .target = kernel_target(spec(), destination),
          .input = scene_.program->info().reads_input ? scene_.input.get() : nullptr,
          .controls = controls_,
          .moment = moment,
          .shape = scene_.settings.shape,
          .scratch = scratch_};
}

void Renderer::render(const FrameRequest& request) {
  const NvtxRange range("frame");
  const Moment moment{request.repeat && frames_ > 0 ? frames_ - 1 : frames_,
                      static_cast<float>(request.time), request.mouse, request.mouse_down};
  write(moment, [&](const FrameInputs& frame) {
    if (request.poison) fill_target(frame, *request.poison, machine_.clock());
    run(*scene_.program, frame, machine_.clock());
  });
  frames_ = moment.frame + 1;
}

void Renderer::write(const Moment& moment, const std::function<void(const FrameInputs&)>& work) {
  target_->write([&](const Destination& destination) { work(inputs_for(destination, moment)); });
  last_shown_.reset();
}

const GlView* Renderer::view() const {
  for (const FrameTarget* target : {last_shown_.get(), target_.get()}) {
    if (target != nullptr && target->view()) return &*target->view();
  }
  return nullptr;
}

void Renderer::draw(Placement placement, Presenter& presenter,
                    const std::function<void(GLuint)>& set_uniforms) {
  if (view() == nullptr) return;
  if (scene_.settings.flip_y) {
    placement.top = 1 - placement.top;
    placement.bottom = 1 - placement.bottom;
  }
  const StageClock::Scope stage(machine_.clock(), Stage::draw, Lane::gl);
  presenter.draw(*view(), placement, set_uniforms);
}

void Renderer::draw(Placement placement) {
  draw(placement, machine_.presenter(), {});
}

void Renderer::draw(const Offscreen& screen) {
  screen.bind();
  draw({.size = screen.size()});
}

Image Renderer::read_frame() const {
  if (view() == nullptr) fail("there is no frame yet");
  Image image = read_back(machine_.context(), *view());
  if (scene_.settings.flip_y) image.flip_rows();
  return image;
}

std::vector<Pass> Renderer::passes() {
  if (machine_.cuda() == nullptr) return {};
  // Nothing is launched, so the destination only has to be of the right kind.
  const Destination destination{path().target == TargetKind::pointer ? this : nullptr};
  return scene_.program->plan(inputs_for(destination, {.frame = frames_}));
}

}  // namespace ks
