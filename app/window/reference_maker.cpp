#include "app/window/reference_maker.hpp"

#include "core/error.hpp"
#include "image/image_file.hpp"
#include "inspect/second_opinion.hpp"
#include "ui/file_choice.hpp"

namespace ks {

std::string ReferenceMaker::at_this_frame(std::string_view source) const {
  return fmt::format("{}, frame {}", source, std::max(bench_.renderer().frames() - 1, 0));
}

void ReferenceMaker::from_snapshot() {
  name_ = at_this_frame("snapshot");
  image_.start([frame = bench_.renderer().read_frame()](const std::stop_token&) mutable {
    return std::move(frame);
  });
}

void ReferenceMaker::from_file(const std::filesystem::path& file) {
  name_ = ui::printable(file.filename().string());
  image_.start([file](const std::stop_token&) { return read_image(file); });
}

void ReferenceMaker::from_path(std::string path) {
  start({std::move(path), nullptr, bench_.scene().program});
}

void ReferenceMaker::from_cpu() {
  Scene loaded = bench_.scene();
  loading_for_ = std::exchange(loaded.program, nullptr);
  cpu_loader_.start(loaded.settings, nullptr, loaded);
}

void ReferenceMaker::start(Rerun rerun) {
  bench_.paused = true;
  if (bench_.scene().program->info().keeps_state) bench_.restart();
  bench_.render_again();
  rerun_ = std::move(rerun);
  frame_.reset();
}

void ReferenceMaker::note_frame(const FrameRequest& request) {
  frame_ = request;
}

bool ReferenceMaker::busy() const {
  return image_.busy() || cpu_loader_.busy() || rerun_;
}

Reference ReferenceMaker::finish(const Rerun& rerun) {
  if (rerun.original != bench_.scene().program) fail("the kernel has changed; compare again");
  if (!rerun.cpu_program) {
    return {at_this_frame(rerun.path + " path"),
            render_again_on(bench_.machine(), rerun.original, rerun.path, bench_.renderer(),
                            frame_.value())};
  }
  Machine cpu({BackendChoice::cpu});
  return {at_this_frame("CPU"),
          render_again_on(cpu, rerun.cpu_program, rerun.path, bench_.renderer(), frame_.value())};
}

std::optional<Reference> ReferenceMaker::take() {
  if (const std::optional<Scene> on_cpu = cpu_loader_.take()) {
    start({"host", on_cpu->program, std::move(loading_for_)});
  }
  if (rerun_ && frame_) return finish(*std::exchange(rerun_, std::nullopt));
  std::optional<Image> image = image_.take();
  if (!image) return std::nullopt;
  return Reference(name_, std::move(*image));
}

}  // namespace ks
