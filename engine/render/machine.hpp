#pragma once

#include <map>
#include <optional>
#include <string>

#include "gpu/egl_context.hpp"
#include "interop/path.hpp"
#include "interop/presenter.hpp"

namespace ks {

/// What all renderers in the current GL context share, and what is known of that machine.
class Machine : Pinned {
 public:
  /// Says so in the log where it has to fall back to the CPU.
  explicit Machine(const DeviceChoice& choice);

  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] const CudaDevice* cuda() const { return context_.cuda(); }
  [[nodiscard]] StageClock& clock() { return clock_; }
  [[nodiscard]] Presenter& presenter() { return presenter_; }

  /// "CUDA (NVIDIA H100)" or "the CPU (8 cores)".
  [[nodiscard]] std::string backend_description() const;

  /// Why the path cannot run here; nothing where it can. Each is tried once.
  const std::optional<std::string>& why_unavailable(const PathInfo& path);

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
  std::optional<double> copy_gb_per_s_;
  std::set<std::string> warnings_;
};

/// A Machine that needs no display.
class HeadlessMachine : private EglContext, public Machine {
 public:
  explicit HeadlessMachine(const DeviceChoice& choice = {})
      : EglContext(choice.device.value_or(0)), Machine(choice) {}
};

}  // namespace ks
