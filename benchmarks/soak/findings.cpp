#include "soak/findings.hpp"

#include <algorithm>
#include <sstream>

namespace ks::soak {

std::vector<std::string> complaints_in(const std::string& printed) {
  std::vector<std::string> complaints;
  std::istringstream lines(printed);
  for (std::string line; std::getline(lines, line);) {
    const auto says = [&](std::string_view words) { return line.find(words) != std::string::npos; };
    const bool complains = says("kernelscope: error:") || says("kernelscope: warning:") ||
                           says("Sanitizer") || says("runtime error:") || says("[imgui-error]");
    const bool expected = says(deliberate_mistake) || says("kernels run on the CPU");
    if (complains && !expected) complaints.push_back(line);
  }
  return complaints;
}

std::vector<Trend> trends(std::span<const Usage> samples, bool on_gpu) {
  if (samples.size() < min_samples) return {};
  const std::size_t third = samples.size() / 3;
  const auto trend = [&](const char* name, double Usage::* field, double allowed_growth) {
    const auto least = [&](std::span<const Usage> stretch) {
      return std::ranges::min(stretch, {}, field).*field;
    };
    return Trend{name, least(samples.last(2 * third).first(third)), least(samples.last(third)),
                 allowed_growth};
  };
  // NVIDIA's driver maps and unmaps up to 280 MB, by the frames that came before.
  std::vector all{trend("host memory, MB", &Usage::host_mb, 16),
                  trend("the driver's mappings, MB", &Usage::driver_mb, on_gpu ? 300 : 16),
                  trend("file descriptors", &Usage::descriptors, 0),
                  trend("threads", &Usage::threads, 0)};
  // On the card it keeps up to 95 MB more or less.
  if (on_gpu) all.push_back(trend("GPU memory, MB", &Usage::gpu_mb, 100));
  return all;
}

}  // namespace ks::soak
