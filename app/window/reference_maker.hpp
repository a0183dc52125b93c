#pragma once

#include "app/window/background_job.hpp"
#include "app/window/workbench.hpp"
#include "inspect/subject.hpp"

namespace ks {

/// Gets the image that the inspector compares frames with. Files are read, and kernels compiled,
/// on another thread.
class ReferenceMaker {
 public:
  explicit ReferenceMaker(Workbench& bench) : bench_(bench) {}

  // Only while not busy().
  void from_snapshot();
  void from_file(const std::filesystem::path& file);
  /// These two pause, since they make one moment's frame. A kernel that keeps state restarts.
  void from_path(std::string path);
  void from_cpu();

  /// Comes after each frame that the window makes.
  void note_frame(const FrameRequest& request);

  [[nodiscard]] bool busy() const;
  /// The reference, once it is ready. Throws where it could not be made.
  std::optional<Reference> take();

 private:
  struct Rerun {
    std::string path;
    std::shared_ptr<const Program> cpu_program;  // null for the window's own back end
    std::shared_ptr<const Program> original;
  };

  void start(Rerun rerun);
  Reference finish(const Rerun& rerun);
  [[nodiscard]] std::string at_this_frame(std::string_view source) const;

  Workbench& bench_;
  std::string name_;
  BackgroundJob<Image> image_;
  SceneLoader cpu_loader_;
  std::shared_ptr<const Program> loading_for_;
  std::optional<Rerun> rerun_;
  std::optional<FrameRequest> frame_;  // the last one, if it came after the rerun's start
};

}  // namespace ks
