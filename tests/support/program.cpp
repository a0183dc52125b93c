#include "support/program.hpp"

#include <algorithm>

#include "support/environment.hpp"

namespace ks::test {

Sandbox::Sandbox() {
  options.folder = work_.path();
  options.time_limit = std::chrono::minutes(2);
  options.environment = {{"XDG_STATE_HOME", home_ / "state"},
                         {"XDG_CONFIG_HOME", home_ / "config"},
                         {"XDG_CACHE_HOME", home_ / "cache"},
                         {"DISPLAY", ""},
                         {"WAYLAND_DISPLAY", ""}};
}

ProcessResult Sandbox::run(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), built_program("kernelscope"));
  return run_process(arguments, options);
}

std::vector<std::string> Sandbox::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(work_.path())) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace ks::test
