// Whether the stage clocks tell the truth.
#include "bench/sampler.hpp"
#include "benchmarks/kernels.hpp"
#include "benchmarks/scoreboard.hpp"
#include "core/error.hpp"

namespace ks {
namespace {

constexpr double spin_us = 2000;

FramePlan plan_spin(const ProgramInfo& /*info*/, const FrameParams& params) {
  const Value nanoseconds = Value::of(static_cast<long long>(spin_us * 1000));
  return {params.moment.frame,
          {},
          {LaunchStep{.name = "spin", .builtin = spin_kernel(), .arguments = {nanoseconds}}}};
}

Figures measure(Machine& machine, const Scene& scene) {
  SceneLoop loop(machine, scene, {256, 144});
  Sampler sampler(machine, loop, {.frames = 45});
  while (!sampler.done()) sampler.step();
  return sampler.figures();
}

double gpu_us(const Figures& figures, Stage stage) {
  return figures_of(figures.stages, stage).gpu_us.median;
}

double gpu_total_us(const Figures& figures) {
  double total = 0;
  for (const StageFigures& stage : figures.stages) total += stage.gpu_us.median;
  return total;
}

double sum_error(const Figures& figures) {
  return (gpu_total_us(figures) / figures.frame_us.median - 1) * 100;
}

void add_row(TextTable& table, const std::string& name, const Figures& figures) {
  auto& row = table.rows.emplace_back(1, name);
  for (const Stage stage :
       {Stage::kernel, Stage::copy, Stage::hand_over, Stage::upload, Stage::draw}) {
    row.push_back(fmt::format("{:.0f}", gpu_us(figures, stage)));
  }
  row.push_back(fmt::format("{:.0f}", gpu_total_us(figures)));
  row.push_back(fmt::format("{:.0f}", figures.frame_us.median));
}

}  // namespace

double stage_sum_error(Machine& machine, const Scene& scene) {
  return sum_error(measure(machine, scene));
}

void measure_clocks(Machine& machine, Scoreboard& score) {
  TextTable gradient{{{"µs", "kernel", "copy", "hand-over", "upload", "draw", "Sum", "Frame"}}};
  TextTable spin = gradient;
  double worst_sum = 0;
  double worst_spin = 0;
  double worst_leak = 0;
  for (const PathInfo& path : gl_paths()) {
    Scene scene = load_scene({.path = std::string(path.name), .in_flight = 1}, machine.cuda());
    const Figures plain = measure(machine, scene);
    add_row(gradient, scene.settings.path, plain);
    worst_sum = std::max(worst_sum, std::abs(sum_error(plain)));

    scene.program = std::make_shared<Program>(ProgramInfo{.name = "spin"}, plan_spin);
    for (const int in_flight : {1, 3}) {
      scene.settings.in_flight = in_flight;
      const Figures spun = measure(machine, scene);
      add_row(spin, fmt::format("{}, {} in flight", path.name, in_flight), spun);
      worst_spin = std::max(worst_spin, std::abs(gpu_us(spun, Stage::kernel) / spin_us - 1));
      for (const StageFigures& stage : spun.stages) {
        if (stage.stage == Stage::kernel) continue;
        const double growth = stage.gpu_us.median - gpu_us(plain, stage.stage);
        worst_leak = std::max(worst_leak, growth / spin_us);
      }
    }
  }
  print_table("Stages on the GPU: 1920x1080, drawn to 256x144, 1 in flight", gradient);
  print_table("The same with a kernel that spins for 2 ms", spin);
  score.at_most("GPU stages summed, off the frame time by (worst path)", worst_sum, 10, "%");
  score.at_most("a 2 ms spin under kernel, off by (worst path)", worst_spin * 100, 5, "%");
  score.at_most("that spin's share in any other GPU stage (worst path)", worst_leak * 100, 5, "%");
}

}  // namespace ks
