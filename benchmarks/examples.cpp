// The library's example programs, each in its real window, beside the loop that `bench` runs.
#include <cstdlib>
#include <sstream>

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

/// What preload/without_swap.cpp prints, in microseconds a frame.
struct ExampleTimes {
  double frame = 0;
  double display = 0;
  double imgui_draw = 0;
  double waiting = 0;
};

ExampleTimes time_example(const std::string& example, const std::string& path,
                          const std::string& left_out = "") {
  const std::filesystem::path folder = own_executable().parent_path();
  // The loader splits LD_PRELOAD at spaces, so the library is named from its own folder.
  const ProcessResult result = run_process(
      {folder / example, path},
      {.environment = {{"LD_PRELOAD", "./libks_without_swap.so"}, {"KS_LEAVE_OUT", left_out}},
       .folder = folder,
       .time_limit = std::chrono::seconds(20)});
  ExampleTimes times;
  std::istringstream printed(result.out);
  printed >> times.frame >> times.display >> times.imgui_draw >> times.waiting;
  if (!result.succeeded() || !printed) fail("{} {} failed: {}", example, path, result.err);
  return times;
}

/// The fastest path is where the CPU can fall behind. It has, where it hardly waits for the GPU.
void explain_imgui_on_external() {
  TextTable table{{{"µs a frame", "Frame", "CPU: asking the display", "CPU: ImGui's draw",
                    "CPU: the rest", "Waiting for the GPU"}}};
  using Variant = std::pair<const char*, const char*>;
  for (const auto& [name, left_out] : {Variant{"as it is", ""},
                                       {"without asking the display", "display"},
                                       {"nor ImGui's draw", "display,draw"}}) {
    const auto [frame, display, draw, waiting] =
        time_example("example_imgui", "external", left_out);
    table.rows.push_back({name});
    for (const double us : {frame, display, draw, frame - display - draw - waiting, waiting}) {
      table.rows.back().push_back(fmt::format("{:.0f}", us));
    }
  }
  print_table("example_imgui on external, taken apart", table);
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
      const double frame_us = time_example(example, path).frame;
      table.rows.back().push_back(fmt::format("{:.0f}", frame_us));
      score.at_most(fmt::format("{} on {}: frame time against bench", example, path),
                    frame_us / bench_us, 1.05);
    }
  }
  print_table("The library's examples: 1280x720, without the swap", table);
  explain_imgui_on_external();
}

}  // namespace ks
