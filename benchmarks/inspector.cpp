// What the open inspector adds to a frame.
#include <fmt/format.h>

#include "benchmarks/scoreboard.hpp"
#include "inspect/inspection.hpp"
#include "render/renderer.hpp"
#include "timing/statistics.hpp"

namespace ks {
namespace {

enum class Use { closed, open, pointing, comparing };

struct Cost {
  StageFigures stage;
  double collect_us;
  double frame_us;
};

Cost measure(Machine& machine, const Settings& settings, Use use) {
  constexpr int frames = 200;
  StageClock& clock = machine.clock();
  Renderer renderer(machine);
  renderer.configure(settings);
  renderer.render({.time = 1});
  const Reference reference("another frame", renderer.read_frame());
  const Offscreen screen({256, 144});
  Inspection inspection(machine.context(), clock);
  Inspection::Wanted wanted;
  if (use == Use::pointing) wanted.hovered = PixelPlace{5, 5};

  std::vector<double> collect_us;
  double start_us = 0;
  for (int frame = -10; frame < frames; ++frame) {
    if (frame == 0) {  // the shaders are compiled by now
      machine.context().finish();
      clock.discard();
      start_us = cpu_now_us();
    }
    clock.begin_frame();
    renderer.render();
    renderer.draw(screen);
    if (use != Use::closed) {
      inspection.invalidate();
      inspection.request(
          {.view = *renderer.view(), .reference = use == Use::comparing ? &reference : nullptr},
          wanted, frame);
    }
    clock.end_frame();
    const double before_us = cpu_now_us();
    inspection.collect();
    collect_us.push_back(cpu_now_us() - before_us);
  }
  machine.context().finish();
  const double frame_us = (cpu_now_us() - start_us) / frames;
  const std::vector<StageFigures> stages = stage_figures(clock.collect(), 1);
  return {figures_of(stages, Stage::inspect), percentiles(collect_us).median, frame_us};
}

}  // namespace

void measure_inspector(Machine& machine, Scoreboard& /*score*/) {
  TextTable table{{{"µs", "inspect, GPU", "inspect, CPU", "Collecting, CPU", "Frame"}}};
  for (const auto& [path, format] : {std::pair{"surface", Format::rgba8},
                                     {"surface", Format::rgba32f},
                                     {"buffer", Format::rgba8}}) {
    for (const auto& [use, name] : {std::pair{Use::closed, "closed"},
                                    {Use::open, "open"},
                                    {Use::pointing, "pointing"},
                                    {Use::comparing, "comparing"}}) {
      const Cost cost = measure(machine, {.path = path, .format = format}, use);
      auto& row = table.rows.emplace_back(
          1, fmt::format("{} {}, {}", path, format_info(format).name, name));
      for (const double time :
           {cost.stage.gpu_us.median, cost.stage.cpu_us.median, cost.collect_us, cost.frame_us}) {
        row.push_back(fmt::format("{:.0f}", time));
      }
    }
  }
  print_table("The inspector: gradient, 1920x1080, drawn to 256x144", table);
}

}  // namespace ks
