#include "app/cli/command.hpp"
#include "app/cli/image_check.hpp"
#include "app/cli/output.hpp"
#include "app/cli/settings_options.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "image/frame_sink.hpp"
#include "image/image_file.hpp"
#include "image/name_pattern.hpp"
#include "render/renderer.hpp"
#include "workspace/workspace.hpp"

namespace ks {
namespace {

constexpr double default_fps = 60;

class Render final : public Command {
 public:
  explicit Render(Options& options) : settings_(options), check_(options) {
    options.value("-o,--output", "FILE", "F.png, F.exr or F.npy; F_%04d.png; F.mp4 or F.gif",
                  output_);
    options.value("--frames", "N", "Frames to run; one image gets the last",
                  [&](const std::string& text) { frames_ = parse_integer(text, 1, 100'000'000); });
    options.value("--fps", "RATE",
                  "Frames to each second of the kernel's time: 60 for sequences and films; for one "
                  "image, time stands still without it",
                  [&](const std::string& text) { fps_ = parse_number(text, 0.001, 1000); });
    options.value("--expect", "IMAGE", "Exit with 1 unless the last frame matches this image",
                  expect_);
  }

  int run() override {
    if (output_.empty() && expect_.empty()) fail_usage("render needs -o FILE, or --expect IMAGE");
    if (check_.tolerance_given() && expect_.empty()) fail_usage("--tolerance needs --expect IMAGE");
    const Settings settings = settings_.resolve();
    protect_inputs(settings);
    const auto sink =
        output_.empty() ? nullptr : open_frame_sink(output_, fps_.value_or(default_fps));
    const Image expected = expect_.empty() ? Image() : read_image(expect_);

    HeadlessMachine machine(settings.device);
    Renderer renderer(machine);
    renderer.configure(settings);
    const Image last = render_frames(renderer, sink.get());
    if (sink) {
      sink->finish();
      log(LogLevel::info, fmt::format("wrote {}: {}, {} {}, path {}, on {}", output_,
                                      renderer.scene().program->info().name, to_string(last.size),
                                      format_info(renderer.spec().format).name,
                                      renderer.path().name, machine.backend_description()));
    }
    return expect_.empty() ? exit_done : check_.run(last, expected);
  }

 private:
  void protect_inputs(const Settings& settings) const {
    const NamePattern output(output_);
    std::vector<std::filesystem::path> inputs = named_files(settings);
    inputs.emplace_back(expect_);
    for (const std::filesystem::path& input : inputs) {
      const int frame = output.frame_in(input);
      if (frame < frames_) refuse_overwriting(output.name_for(frame), {input});
    }
  }

  /// Returns the last frame.
  Image render_frames(Renderer& renderer, FrameSink* sink) const {
    const bool every_frame = sink != nullptr && sink->keeps_every_frame();
    const double seconds_per_frame = fps_ || every_frame ? 1 / fps_.value_or(default_fps) : 0;
    ProgressBar progress;
    Image image;
    for (int frame = 0; frame < frames_; ++frame) {
      if (frames_ > 1) progress.show(1.0 * frame / frames_, fmt::format("{} frames", frames_));
      renderer.render({.time = renderer.scene().settings.time + frame * seconds_per_frame});
      if (!every_frame && frame + 1 < frames_) continue;
      image = renderer.read_frame();
      if (sink != nullptr) sink->write(image);
    }
    return image;
  }

  SettingsOptions settings_;
  ImageCheck check_;
  std::string output_;
  std::string expect_;
  int frames_ = 1;
  std::optional<double> fps_;
};

}  // namespace

extern const CommandInfo render_command{
    "render", "Writes the frame, as OpenGL holds it after the path, to a file",
    "  kernelscope render --kernel ripple --size 640x360 -o ripple.png\n"
    "  kernelscope render --kernel downsample --input photo.jpg --size 320x200 -o small.png\n"
    "  kernelscope render my.cu --format rgba32f --expect golden.exr --tolerance 1e-5\n"
    "  kernelscope render --kernel mandelbrot --frames 300 --fps 30 -o film.mp4",
    make_command<Render>};

}  // namespace ks
