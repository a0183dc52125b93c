#include <fmt/format.h>

#include "app/cli/command.hpp"
#include "app/cli/output.hpp"
#include "app/cli/settings_options.hpp"
#include "bench/text_table.hpp"
#include "bench/tuner.hpp"
#include "fault/output.hpp"
#include "os/process.hpp"
#include "render/json.hpp"
#include "timing/statistics.hpp"

namespace ks {
namespace {

/// A cell of the heat map: the denser the block, the slower the variant.
std::string cell(const TuneVariant& variant, const TuneVariant& best) {
  if (!variant.rejected.empty()) return "rejected  ";
  const double ratio = variant.kernel_us / best.kernel_us;
  const char* heat = ratio < 1.05 ? " " : ratio < 1.2 ? "░" : ratio < 1.6 ? "▒" : "█";
  return fmt::format("{} {}", format_time(variant.kernel_us), &variant == &best ? "*" : heat);
}

std::string heat_map(const TuneReport& report) {
  TextTable table{{{"block", "registers", "occupancy"}}};
  for (const int count : report.pixels_per_thread) {
    table.rows[0].push_back(fmt::format("{} a thread  ", count));
  }
  std::string rejections;
  const TuneVariant* variant = report.variants.data();
  for (const Size block : report.blocks) {
    auto& row = table.rows.emplace_back(
        std::vector{to_string(block), fmt::to_string(variant->resources.registers),
                    fmt::format("{:.0f}%", variant->resources.occupancy * 100)});
    std::string reason;
    for (std::size_t i = 0; i < report.pixels_per_thread.size(); ++i, ++variant) {
      row.push_back(cell(*variant, report.best()));
      if (!variant->rejected.empty()) reason = variant->rejected;
    }
    if (!reason.empty()) rejections += fmt::format("  {}: {}\n", to_string(block), reason);
  }
  return table.plain() + rejections;
}

Json variant_json(const TuneVariant& variant) {
  return {{"block", variant.shape.block},
          {"pixels_per_thread", variant.shape.pixels_per_thread},
          {"kernel_us", variant.rejected.empty() ? Json(variant.kernel_us) : Json()},
          {"registers", variant.resources.registers},
          {"occupancy", variant.resources.occupancy},
          {"rejected", variant.rejected}};
}

class Tune final : public Command {
 public:
  explicit Tune(Options& options) : settings_(options) {
    options.value("--json", "FILE", "Write the results as JSON; - is standard output", json_);
  }

  int run() override {
    Settings settings = settings_.resolve();
    require_report_writable(json_);
    HeadlessMachine machine(settings.device);
    const Scene scene = load_scene(settings, machine.cuda());
    std::optional<PrintfToLog> kernel_output(std::in_place);  // standard output is for the results
    Tuner tuner(machine, scene);
    for (ProgressBar progress; !tuner.done(); tuner.step()) {
      progress.show(tuner.progress(), "tuning " + scene.program->info().name);
    }
    kernel_output.reset();
    const TuneReport& report = tuner.report();
    if (!json_.empty()) write_json(settings, tuner);
    if (json_ == "-") return exit_done;

    fmt::print("{} {} {}, path {}, on {}\n\n{}\n", settings.kernel, to_string(scene.spec().size),
               format_info(scene.spec().format).name, tuner.path(), machine.backend_description(),
               heat_map(report));
    if (&report.best() == &report.current) {
      fmt::print("Nothing beats the present shape, at {}.\n",
                 format_time(report.current.kernel_us));
      return exit_done;
    }
    settings.shape = report.best().shape;
    fmt::print("The best takes {}, against {} at present. To use it:\n  kernelscope {}\n",
               format_time(report.best().kernel_us), format_time(report.current.kernel_us),
               shell_line(to_arguments(settings)));
    return exit_done;
  }

 private:
  void write_json(const Settings& settings, const Tuner& tuner) const {
    const TuneReport& report = tuner.report();
    Json json{{"schema", 1},
              {"settings", settings},
              {"path", tuner.path()},
              {"current", variant_json(report.current)},
              {"best", variant_json(report.best())}};
    for (const TuneVariant& variant : report.variants)
      json["variants"].push_back(variant_json(variant));
    write_report(json_, json_text(json));
  }

  SettingsOptions settings_;
  std::string json_;
};

}  // namespace

extern const CommandInfo tune_command{"tune",
                                      "Finds a kernel's fastest block shape and pixels per thread",
                                      "  kernelscope tune --kernel mandelbrot --path surface\n"
                                      "  kernelscope tune my.cu --size 3840x2160 --json tune.json",
                                      make_command<Tune>};

}  // namespace ks
