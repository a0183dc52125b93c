#pragma once

#include "app/window/background_job.hpp"
#include "render/scene.hpp"

namespace ks {

/// Runs load_scene on another thread, so that the window goes on drawing.
class SceneLoader {
 public:
  /// Only while not busy().
  void start(const Settings& settings, const CudaDevice* device, const Scene& loaded);

  [[nodiscard]] bool busy() const { return job_.busy(); }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Asks the work to stop soon. take() then drops its result.
  void cancel() { job_.cancel(); }

  /// The scene, once it is ready. Throws what load_scene threw.
  std::optional<Scene> take();

 private:
  Settings settings_;
  BackgroundJob<Scene> job_;
};

}  // namespace ks
