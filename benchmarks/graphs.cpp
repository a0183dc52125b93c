// What a frame of many short launches costs the CPU, as a graph and one by one.
#include <fmt/format.h>

#include "benchmarks/scoreboard.hpp"
#include "core/embedded.hpp"
#include "core/error.hpp"
#include "os/files.hpp"
#include "os/folders.hpp"
#include "render/renderer.hpp"
#include "timing/statistics.hpp"

namespace ks {

std::span<const EmbeddedFile> measured_programs();

namespace {

struct Submitted {
  double cpu_us = 0;
  double until_done_us = 0;
  std::size_t graph_replays = 0;
  Image last_frame;
};

/// Whole frames, with their planning, each into an empty queue.
Submitted submit_frames(Machine& machine, const Settings& settings,
                        const Executor::Launcher& launcher) {
  Renderer renderer(machine);
  renderer.configure(settings);
  std::vector<double> cpu_us;
  std::vector<double> until_done_us;
  renderer.write({}, [&](FrameInputs frame) {
    for (; frame.moment.frame < 300; ++frame.moment.frame) {
      const double begin_us = cpu_now_us();
      renderer.runner().run(frame, machine.clock(), launcher);
      cpu_us.push_back(cpu_now_us() - begin_us);
      finish(machine.context().stream());
      until_done_us.push_back(cpu_now_us() - begin_us);
    }
  });
  return {percentiles(cpu_us).median, percentiles(until_done_us).median,
          renderer.runner().graph_replays(), renderer.read_frame()};
}

}  // namespace

void measure_graphs(Machine& machine, Scoreboard& score) {
  const TemporaryFolder folder;
  write_file(folder / "heat.cu", embedded_file(measured_programs(), "heat.cu"));
  Settings settings{.kernel = folder / "heat.cu",
                    .controls = {{"rate", "0.24"}},
                    .path = "buffer",
                    .size = Size{500, 300}};
  settings.kernel_options.ported.passes = {
      parse_pass("diffuse; repeat 50; shared 4*(block_x+2)*(block_y+2); from=buffer(a); "
                 "to=buffer(b); swap a b"),
      parse_pass("colorize; temperature=buffer(a)")};
  const Submitted singly = submit_frames(machine, settings, [&](std::span<Pass> passes) {
    launch(passes, machine.context().stream(), machine.clock());
  });
  const Submitted as_graph = submit_frames(machine, settings, {});
  if (as_graph.graph_replays == 0) fail("heat.cu's steps did not go as a graph");
  if (as_graph.last_frame != singly.last_frame) fail("heat.cu has other pixels as a graph");

  TextTable table{{{"µs a frame", "CPU", "Until it is done"}}};
  for (const auto& [name, each] : {std::pair{"one by one", &singly}, {"as a graph", &as_graph}}) {
    table.rows.push_back(
        {name, fmt::format("{:.1f}", each->cpu_us), fmt::format("{:.1f}", each->until_done_us)});
  }
  print_table("heat.cu's 51 launches", table);
  score.at_most("CPU time for heat.cu as a graph, against one by one",
                as_graph.cpu_us / singly.cpu_us, 0.15);
  // With one in flight, the GPU can idle while the CPU plans, which no stage counts.
  for (const int in_flight : {3, 1}) {
    settings.in_flight = in_flight;
    const double error = stage_sum_error(machine, load_scene(settings, machine.cuda()));
    score.at_most(fmt::format("heat.cu's GPU stages summed, {} the frame time by ({} in flight)",
                              error < 0 ? "under" : "over", in_flight),
                  std::abs(error), 5, "%");
  }
}

}  // namespace ks
