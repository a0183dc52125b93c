#include "app/cli/profile_job.hpp"

#include "app/cli/settings_options.hpp"
#include "core/error.hpp"
#include "os/folders.hpp"

namespace ks {

NsightJob plan_profile(Tool tool, const Settings& settings, const Capture& capture,
                       const std::filesystem::path& output) {
  if (settings.device.backend == BackendChoice::cpu) {
    fail_usage("{} records CUDA; for the CPU back end, use --tool trace", tool_info(tool).name);
  }
  std::vector<std::string> target{own_executable(), capture_command_name};
  // Checked launches in the captured frames would be profiled along with the real ones.
  Settings profiled = settings;
  MemoryChecks& checks = profiled.kernel_options.memory_checks;
  if (checks == MemoryChecks::every) checks = MemoryChecks::first;
  std::ranges::move(to_arguments(profiled), std::back_inserter(target));
  target.insert(target.end(), {"--warm-up", std::to_string(capture.warm_up), "--frames",
                               std::to_string(capture.frames)});
  return plan_nsight(tool, output, target);
}

std::string default_report_name(Tool tool, const Settings& settings) {
  return fmt::format("{}{}{}", std::filesystem::path(settings.kernel).stem().string(),
                     tool == Tool::trace ? "-trace" : "", tool_info(tool).extension);
}

}  // namespace ks
