#include <fmt/format.h>

#include "bench/report.hpp"
#include "bench/text_table.hpp"
#include "bench/verdicts.hpp"

namespace ks {
namespace {

std::string describe(const SystemInfo& system) {
  if (system.backend != "cuda") {
    return fmt::format("Kernels ran on the CPU ({} cores), not CUDA. OpenGL: {}.", system.cpu_cores,
                       system.gl_renderer);
  }
  return fmt::format("CUDA on {} (driver {}, up to {} MHz, copies {:.0f} GB/s). OpenGL: {}.",
                     system.gpu, system.driver, system.max_core_mhz, system.copy_gb_per_s,
                     system.gl_renderer);
}

std::string title(const BenchResult& result) {
  return fmt::format("{}{}{}, drawn to {}, {} in flight", describe_frame(result),
                     result.options.empty() ? "" : " with ", result.options,
                     to_string(result.present), result.in_flight);
}

TextTable table_of(std::span<const BenchResult> results, bool on_cuda) {
  TextTable table{{{"path", "frame", "noise", "p99", "latency", "loaded", "CPU", "kernel",
                    "hand-over", "pixels"}}};
  for (const BenchResult& result : results) {
    const Figures& figures = result.figures;
    const auto stage = [&](Stage which) {
      const double cost = stage_cost_us(figures_of(figures.stages, which), on_cuda);
      return cost > 0 ? format_time(cost) : "-";
    };
    table.rows.push_back({result.path, format_time(figures.frame_us.median),
                          fmt::format("±{:.1f}%", figures.noise * 100),
                          format_time(figures.frame_us.p99), format_time(figures.latency_us.median),
                          format_time(figures.loaded_latency_us.median),
                          format_time(figures.cpu_us.median), stage(Stage::kernel),
                          stage(Stage::hand_over), result.verified ? "match" : "WRONG"});
  }
  return table;
}

}  // namespace

std::string to_table(const BenchReport& report) {
  std::string text = describe(report.system) + "\n";
  for (const auto group : group_by_frame(report.results)) {
    text += fmt::format("\n{}\n{}", title(group.front()),
                        table_of(group, report.system.backend == "cuda").plain());
    if (group.size() > 1) text += fmt::format("  {}\n", recommend(group));
  }
  return text;
}

std::string to_markdown(const BenchReport& report) {
  std::string text = escape_markdown(describe(report.system)) + "\n";
  for (const auto group : group_by_frame(report.results)) {
    text += fmt::format("\n### {}\n\n{}", escape_markdown(title(group.front())),
                        table_of(group, report.system.backend == "cuda").markdown());
    if (group.size() > 1) text += fmt::format("\n{}\n", recommend(group));
  }
  return text;
}

std::string to_csv(const BenchReport& report) {
  TextTable table{.left_columns = 8};
  for (const BenchResult& result :
       report.results.empty() ? std::vector{BenchResult{}} : report.results) {
    std::vector<std::string> heading;
    std::vector<std::string> row;
    const auto add = [&](std::string name, const auto& value) {
      heading.push_back(std::move(name));
      row.push_back(fmt::to_string(value));
    };
    const auto add_time = [&](std::string name, double microseconds) {
      add(std::move(name), fmt::format("{:.3f}", microseconds));
    };
    const auto add_percentiles = [&](std::string_view name, const Percentiles& value) {
      add_time(fmt::format("{}_median", name), value.median);
      add_time(fmt::format("{}_p95", name), value.p95);
      add_time(fmt::format("{}_p99", name), value.p99);
    };
    add("kernel", result.kernel);
    add("path", result.path);
    add("format", format_info(result.format).name);
    add("backend", report.system.backend);
    add("gpu", report.system.gpu);
    add("driver", report.system.driver);
    add("gl_renderer", report.system.gl_renderer);
    add("options", result.options);
    add("width", result.size.width);
    add("height", result.size.height);
    add("present_width", result.present.width);
    add("present_height", result.present.height);
    add("in_flight", result.in_flight);
    add("verified", result.verified);
    add("noise", fmt::format("{:.5f}", result.figures.noise));
    add_percentiles("frame_us", result.figures.frame_us);
    add_percentiles("latency_us", result.figures.latency_us);
    add_percentiles("loaded_latency_us", result.figures.loaded_latency_us);
    add_percentiles("cpu_us", result.figures.cpu_us);
    for (const StageInfo& info : all_stages()) {
      if (info.stage > Stage::draw) break;  // the rest are the window's
      const StageFigures stage = figures_of(result.figures.stages, info.stage);
      add_time(fmt::format("{}_gpu_us", info.name), stage.gpu_us.median);
      add_time(fmt::format("{}_cpu_us", info.name), stage.cpu_us.median);
    }
    if (table.rows.empty()) table.rows.push_back(std::move(heading));
    if (!report.results.empty()) table.rows.push_back(std::move(row));
  }
  return table.csv();
}

}  // namespace ks
