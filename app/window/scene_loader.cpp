#include "app/window/scene_loader.hpp"

namespace ks {

void SceneLoader::start(const Settings& settings, const CudaDevice* device, const Scene& loaded) {
  settings_ = settings;
  job_.start([=](const std::stop_token& cancel) {
    name_this_thread("loader");
    if (device != nullptr) check_cuda(cudaSetDevice(device->index), "select the CUDA device");
    return load_scene(settings, device, loaded, cancel);
  });
}

std::optional<Scene> SceneLoader::take() {
  try {
    // A built-in kernel loads within this wait, and so shows in the very next frame.
    std::optional<Scene> scene = job_.take(std::chrono::milliseconds(1));
    return job_.cancelled() ? std::nullopt : std::move(scene);
  } catch (const std::exception&) {
    if (!job_.cancelled()) throw;
    return std::nullopt;
  }
}

}  // namespace ks
