#include "app/window/scene_loader.hpp"

namespace ks {

void SceneLoader::start(const Settings& settings, const CudaDevice* device, const Scene& loaded) {
  settings_ = settings;
  std::packaged_task<Scene(std::stop_token)> task([=](const std::stop_token& cancel) {
    name_this_thread("loader");
    if (device != nullptr) check_cuda(cudaSetDevice(device->index), "select the CUDA device");
    return load_scene(settings, device, loaded, cancel);
  });
  result_ = task.get_future();
  thread_ = std::jthread(std::move(task));
}

std::optional<Scene> SceneLoader::take() {
  // A built-in kernel loads within this wait, and so shows in the very next frame.
  if (!busy() || result_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready) {
    return std::nullopt;
  }
  std::future<Scene> result = std::move(result_);
  if (thread_.get_stop_token().stop_requested()) return std::nullopt;
  return result.get();
}

}  // namespace ks
