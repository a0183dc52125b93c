// The library's example programs, each in its real window, beside the loop that `bench` runs.
#include <cstdlib>

#include "bench/sampler.hpp"
#include "benchmarks/scoreboard.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "os/folders.hpp"
#include "os/process.hpp"

namespace ks {
namespace {

constexpr Size window_size{1280, 720};  // the examples'

double bench_frame_us(Machine& machine, const std::string& path) {
  SceneLoop loop(machine, load_scene({.path = path, .size = window_size}, machine.cuda()),
                 window_size);
  Sampler sampler(machine, loop, {.seconds = 0.5});
  while (!sampler.done()) sampler.step();
  return sampler.figures().frame_us.median;
}

double example_frame_us(const std::string& example, const std::string& path) {
  const std::filesystem::path folder = own_executable().parent_path();
  // The loader splits this variable at spaces, so the library is named from its own folder.
  const ProcessResult result = run_process(
      {folder / example, path}, {.environment = {{"LD_PRELOAD", "./libks_without_swap.so"}},
                                 .folder = folder,
                                 .time_limit = std::chrono::seconds(20)});
  if (!result.succeeded() || result.out.empty())
    fail("{} {} failed: {}", example, path, result.err);
  return std::stod(result.out);
}

}  // namespace

void measure_examples(Machine& machine, Scoreboard& score) {
  if (std::getenv("DISPLAY") == nullptr && std::getenv("WAYLAND_DISPLAY") == nullptr) {
    return log(LogLevel::warning, "the examples are skipped: they need a display");
  }
  TextTable table{{{"µs a frame", "bench", "example_window", "example_imgui"}}};
  for (const std::string path : {"surface", "buffer", "external"}) {
    const double bench_us = bench_frame_us(machine, path);
    table.rows.push_back({path, fmt::format("{:.0f}", bench_us)});
    for (const std::string example : {"example_window", "example_imgui"}) {
      const double frame_us = example_frame_us(example, path);
      table.rows.back().push_back(fmt::format("{:.0f}", frame_us));
      score.at_most(fmt::format("{} on {}: frame time against bench", example, path),
                    frame_us / bench_us, 1.05);
    }
  }
  print_table("The library's examples: 1280x720, without the swap", table);
}

}  // namespace ks
