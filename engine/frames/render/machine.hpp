#pragma once

#include <map>
#include <optional>
#include <string>

#include "gpu/egl_context.hpp"
#include "paths/path.hpp"
#include "paths/presenter.hpp"

namespace ks {

struct ProgramInfo;
namespace vulkan {
class Code;
class Guard;
}  // namespace vulkan

/// What all renderers in the current GL context share, and what is known of that machine.
class Machine : Immovable {
 public:
  /// Says so in the log where it has to fall back to the CPU.
  explicit Machine(const DeviceChoice& choice);

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] const CudaDevice* cuda() const { return context_.cuda(); }
  [[nodiscard]] StageClock& clock() { return clock_; }
  [[nodiscard]] Presenter& presenter() { return presenter_; }

  /// "CUDA (NVIDIA H100)" or "the CPU (8 cores)".
  [[nodiscard]] std::string backend_description() const;

  /// Why the path cannot run here; nothing where it can. Each is tried once. For Vulkan it only
  /// asks the driver, and load_into_vulkan() does the trying.
  const std::optional<std::string>& why_unavailable(const PathInfo& path);
  /// Throws the reason where it cannot be.
  std::shared_ptr<const vulkan::Code> load_into_vulkan(const ProgramInfo& program);
  /// Every reason why the path cannot run that program. For Vulkan this may compile it.
  std::optional<std::string> why_cannot_run(const ProgramInfo& program, const PathInfo& path);
  /// For tools that see only CUDA's launches: the same path, or for Vulkan's one with a pointer
  /// too.
  std::string path_on_cuda(const std::string& path);

  /// The device's memory bandwidth, read plus written, as a large copy reaches it. It is measured
  /// at the first call. 0 on the CPU back end, or without the memory to measure it.
  double copy_gb_per_s();

  /// Logs a warning, unless it was logged before.
  void warn_once(const std::string& message);

 private:
  Context context_;
  StageClock clock_;
  Presenter presenter_;
  std::map<std::string_view, std::optional<std::string>> probes_;
  std::shared_ptr<vulkan::Guard> guard_;
  std::optional<double> copy_gb_per_s_;
  std::set<std::string> warnings_;
};

/// A Machine that needs no display.
class HeadlessMachine : private EglContext, public Machine {
 public:
  explicit HeadlessMachine(const DeviceChoice& choice = {});
};

}  // namespace ks
