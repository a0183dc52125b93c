#pragma once

#include <string>

#include "benchmarks/chart.hpp"
#include "core/text_table.hpp"
#include "render/machine.hpp"

namespace ks {

/// Each target, beside what was measured.
class Scoreboard {
 public:
  void at_least(const std::string& what, double measured, double target, const char* unit = "×");
  void at_most(const std::string& what, double measured, double target, const char* unit = "×");

  /// For the README's chart.
  std::vector<ChartRow> chart;

  [[nodiscard]] const TextTable& table() const { return table_; }
  [[nodiscard]] int misses() const { return misses_; }

 private:
  void add(const std::string& what, double measured, const std::string& target, const char* unit,
           bool met);

  TextTable table_{{{"", "Target", "Measured", "Met"}}};
  int misses_ = 0;
};

/// Prints a table as Markdown, under a heading.
void print_table(const std::string& heading, const TextTable& table);

struct Scene;

/// How far the GPU's stages, summed, are over the time of a frame, in percent.
double stage_sum_error(Machine& machine, const Scene& scene);

// The benchmark's parts, one to a file. Each prints its own figures, and scores its targets.
void measure_paths(Machine& machine, Scoreboard& score);
void measure_vulkan(Machine& machine, Scoreboard& score);
void measure_kernels(Machine& machine, Scoreboard& score);
void measure_passes(Machine& machine, Scoreboard& score);
void measure_graphs(Machine& machine, Scoreboard& score);
void measure_compiling(Machine& machine, Scoreboard& score);
void measure_clocks(Machine& machine, Scoreboard& score);
void measure_inspector(Machine& machine, Scoreboard& score);
void measure_explaining(Machine& machine, Scoreboard& score);
void measure_switching(Machine& machine, Scoreboard& score);
void measure_examples(Machine& machine, Scoreboard& score);
void measure_watch(Machine& machine, Scoreboard& score);
void measure_watch_memory(Machine& machine, Scoreboard& score);
void measure_capture_times(Machine& machine, Scoreboard& score);
void measure_capture_sizes(Machine& machine, Scoreboard& score);

}  // namespace ks
