#include "app/cli/profile_job.hpp"

#include "app/cli/settings_arguments.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "os/folders.hpp"

namespace ks {

NsightJob plan_profile(Tool tool, const Settings& settings, const ProfiledFrames& profiled,
                       const std::filesystem::path& output) {
  if (settings.device.backend == BackendChoice::cpu) {
    fail_usage("{} records CUDA; for the CPU back end, use --tool trace", tool_info(tool).name);
  }
  std::vector<std::string> target{own_executable(), capture_command_name};
  // Checked launches in the captured frames would be profiled along with the real ones.
  Settings unchecked = settings;
  MemoryChecks& checks = unchecked.kernel_options.memory_checks;
  if (checks == MemoryChecks::every) checks = MemoryChecks::first;
  if (settings.path == "vulkan") {
    log(LogLevel::info, "Nsight sees only CUDA's launches, so the same kernel runs on CUDA");
  }
  std::ranges::move(to_arguments(unchecked), std::back_inserter(target));
  target.insert(target.end(), {"--warm-up", std::to_string(profiled.warm_up), "--frames",
                               std::to_string(profiled.frames)});
  return plan_nsight(tool, output, target);
}

std::string default_report_name(Tool tool, const Settings& settings) {
  return fmt::format("{}{}{}", std::filesystem::path(settings.kernel).stem().string(),
                     tool == Tool::trace ? "-trace" : "", tool_info(tool).extension);
}

}  // namespace ks
