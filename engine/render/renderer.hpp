#pragma once

#include <memory>
#include <optional>

#include "interop/frame_target.hpp"
#include "render/machine.hpp"
#include "render/readback.hpp"
#include "render/scene.hpp"

namespace ks {

struct FrameRequest {
  double time = 0;
  float2 mouse{};
  bool mouse_down = false;
  bool repeat = false;           // the last frame's number again: a simulation does not advance
  std::optional<float4> poison;  // fills the frame first, to show what the kernel leaves unwritten
};

/// The frame code: acquire, launch, submit, draw.
class Renderer : Pinned {
 public:
  explicit Renderer(Machine& machine) : machine_(machine), scratch_(machine.context()) {}

  /// Switches to `scene`, between two frames. If that throws, nothing has changed.
  void configure(Scene scene);
  /// The same, loading on this thread whatever is not loaded yet.
  void configure(const Settings& settings);

  /// Makes the next frame number 0, and drops what the program has kept.
  void restart();

  void render(const FrameRequest& request = {});

  /// A frame that `work` writes, in place of the program's usual run.
  void write(const Moment& moment, const std::function<void(const FrameInputs&)>& work);

  /// As for FrameTarget.
  void end_frame() { target_->end_frame(); }
  void wait_for_slot() { target_->wait_for_slot(); }

  /// The last frame; null before the first. It survives configure() until there is a new one.
  [[nodiscard]] const GlView* view() const;

  /// The draw stage, into the bound framebuffer. It applies `flip_y` to the placement.
  void draw(Placement placement);
  void draw(Placement placement, Presenter& presenter,
            const std::function<void(GLuint)>& set_uniforms);
  /// Draws the whole frame over the whole of `screen`.
  void draw(const Offscreen& screen);

  /// The last frame as GL holds it, top row first as it is shown. This waits for it.
  [[nodiscard]] Image read_frame() const;

  /// The launches of the next frame, for their shapes and resources. Empty on the CPU back end.
  [[nodiscard]] std::vector<Pass> passes();

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Scratch& scratch() const { return scratch_; }
  [[nodiscard]] const PathInfo& path() const { return target_->info(); }
  [[nodiscard]] const FrameSpec& spec() const { return target_->spec(); }
  /// How many frames have been made since the restart.
  [[nodiscard]] int frames() const { return frames_; }
  [[nodiscard]] Machine& machine() const { return machine_; }
  /// Why `auto` had to settle for the host path on CUDA; else empty.
  [[nodiscard]] const std::string& fallback_reason() const { return fallback_reason_; }

 private:
  std::unique_ptr<FrameTarget> target_for(const Scene& scene);
  std::unique_ptr<FrameTarget> target_on(const PathInfo& path, const Scene& scene);
  [[nodiscard]] FrameInputs inputs_for(const Destination& destination, const Moment& moment);

  Machine& machine_;
  Scene scene_;
  std::vector<std::byte> controls_;
  Scratch scratch_;
  std::unique_ptr<FrameTarget> target_;
  std::unique_ptr<FrameTarget> last_shown_;  // the target before, until target_ has a frame
  std::string fallback_reason_;
  int frames_ = 0;
};

/// Fills `frame.target` with one colour.
void fill_target(const FrameInputs& frame, float4 color, StageClock& clock);

}  // namespace ks
