#include "render/machine.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/log.hpp"
#include "core/parallel.hpp"
#include "paths/frame_target.hpp"
#include "program/vulkan/code.hpp"
#include "render/scene.hpp"

namespace ks {
namespace {

double measure_copy_gb_per_s(const CudaDevice& device, cudaStream_t stream) {
  // Several times the largest L2 cache, where the card has room.
  const std::size_t bytes = std::min<std::size_t>(512 << 20, device.memory_bytes / 16);
  const DeviceMemory from = allocate_device(bytes);
  const DeviceMemory to = allocate_device(bytes);
  const CudaEvent begin = make_event();
  const CudaEvent end = make_event();
  const auto copy = [&] {
    check_cuda(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice, stream),
               "measure the memory bandwidth");
  };
  constexpr int copies = 8;
  check_cuda(cudaMemsetAsync(from.get(), 1, bytes, stream), "measure the memory bandwidth");
  copy();
  check_cuda(cudaEventRecord(begin.get(), stream), "record an event");
  for (int i = 0; i < copies; ++i) copy();
  check_cuda(cudaEventRecord(end.get(), stream), "record an event");
  finish(stream);
  return 2.0 * copies * static_cast<double>(bytes) / elapsed_us(begin, end) / 1000;
}

}  // namespace

Machine::Machine(const DeviceChoice& choice) : context_(choice), clock_(context_) {
  if (!context_.why_cpu().empty()) {
    log(LogLevel::warning, "kernels run on the CPU, not CUDA: " + context_.why_cpu());
  }
}

std::string Machine::backend_description() const {
  return cuda() != nullptr ? fmt::format("CUDA ({})", cuda()->name)
                           : fmt::format("the CPU ({} cores)", core_count());
}

const std::optional<std::string>& Machine::why_unavailable(const PathInfo& path) {
  if (probes_.contains(path.name)) return probes_.at(path.name);
  std::optional<std::string> reason = "it needs CUDA, and kernels are running on the CPU";
  if (!path.in_vulkan) {
    reason = probe_path(path, context_, clock_);
  } else if (cuda() != nullptr) {
    reason = VulkanDevice::why_no_launches(cuda()->uuid);
  }
  return probes_[path.name] = reason;
}

std::shared_ptr<const vulkan::Code> Machine::load_into_vulkan(const ProgramInfo& program) {
  const PathInfo& path = find_path("vulkan");
  if (!guard_ && !why_unavailable(path)) probes_[path.name] = probe_path(path, context_, clock_);
  if (const auto& reason = why_unavailable(path)) fail("{}", *reason);
  if (!guard_)
    guard_ = std::make_shared<vulkan::Guard>(context_.vulkan_queue(), cuda()->architecture);
  return std::make_shared<vulkan::Code>(program, *guard_);
}

std::string Machine::path_on_cuda(const std::string& path) {
  if (!candidate_paths(path).front()->in_vulkan) return path;
  return why_unavailable(find_path("buffer")) ? "host" : "buffer";
}

std::optional<std::string> Machine::why_cannot_run(const ProgramInfo& program,
                                                   const PathInfo& path) {
  if (auto reason = why_unfit(program, path)) return reason;
  if (!path.in_vulkan) return why_unavailable(path);
  try {
    load_into_vulkan(program);
    return std::nullopt;
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::device_fault) throw;
    return error.what();
  }
}

double Machine::copy_gb_per_s() {
  if (copy_gb_per_s_) return *copy_gb_per_s_;
  copy_gb_per_s_ = 0;
  try {
    if (cuda() != nullptr) copy_gb_per_s_ = measure_copy_gb_per_s(*cuda(), context_.stream());
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::out_of_memory) throw;
  }
  return *copy_gb_per_s_;
}

void Machine::warn_once(const std::string& message) {
  if (warnings_.insert(message).second) log(LogLevel::warning, message);
}

HeadlessMachine::HeadlessMachine(const DeviceChoice& choice)
    : EglContext(device_to_draw_with(choice)), Machine(choice) {}

}  // namespace ks
