#include <algorithm>

#include "app/cli/command.hpp"
#include "app/cli/output.hpp"
#include "app/cli/settings_options.hpp"
#include "app/supervisor/supervisor.hpp"
#include "bench/session.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "fault/output.hpp"

namespace ks {
namespace {

class Bench final : public Command {
 public:
  explicit Bench(Options& options) : settings_(options, true) {
    options.value("--present", "WxH", "The size drawn to; by default the frame's, within 1920x1080",
                  [&](const std::string& text) { plan_.present = parse_size(text); });
    options.value(
        "--seconds", "S", "The most time to spend on a case; by default 2",
        [&](const std::string& text) { plan_.rule.seconds = parse_number(text, 0, 3600); });
    options.value(
        "--frames", "N", "Time about this many frames of each case, instead",
        [&](const std::string& text) { plan_.rule.frames = parse_integer(text, 1, 100'000); });
    options.value("--json", "FILE", "Write the results as JSON; - is standard output",
                  outputs_[0].file);
    options.value("--csv", "FILE", "Write them as CSV", outputs_[1].file);
    options.value("--markdown", "FILE", "Write them as Markdown", outputs_[2].file);
  }

  int run() override {
    const std::vector<Settings> all = settings_.resolve_all();
    if (std::ranges::count(outputs_, "-", &Output::file) > 1) {
      fail_usage("only one of --json, --csv and --markdown can go to standard output");
    }
    for (const Output& output : outputs_) {
      std::error_code absent;
      if (is_plain_file(output.file) &&
          (std::ranges::count(outputs_, output.file, &Output::file) > 1 ||
           std::filesystem::equivalent(output.file, all.front().kernel, absent))) {
        fail_usage("'{}' is named twice, and would be overwritten", output.file);
      }
      require_report_writable(output.file);
    }

    HeadlessMachine machine(all.front().device);
    BenchSession session(machine, plan_for(machine, all));
    try {
      measure(session);
    } catch (const Error&) {
      if (!session.report().results.empty()) print(session.report());
      throw;
    }
    if (!session.report().results.empty()) print(session.report());
    return verdict(session);
  }

 private:
  struct Output {
    std::string (*text_of)(const BenchReport&);
    std::string file;
  };

  /// Everything that can be found wrong without measuring is found here.
  BenchPlan plan_for(Machine& machine, const std::vector<Settings>& all) const {
    BenchPlan plan = plan_;
    Scene scene;
    for (const Settings& settings : all) {
      scene = load_scene(settings, machine.cuda(), scene);
      pack_controls(scene.program->info().schema, settings.controls);
      if (!settings_.names_paths()) {
        std::ranges::move(on_every_path(machine, scene), std::back_inserter(plan.cases));
        continue;
      }
      if (settings.path != "auto") {
        const PathInfo& path = find_path(settings.path);
        auto reason = why_unfit(scene.program->info(), path);
        if (!reason) reason = machine.why_unavailable(path);
        if (reason) fail("the path '{}' cannot run here: {}", path.name, *reason);
      }
      plan.cases.push_back(scene);
    }
    if (plan.cases.empty()) fail("no path can run this kernel here; see 'kernelscope list'");
    return plan;
  }

  /// Files are written after each group of cases, so that a later crash loses none of them.
  void measure(BenchSession& session) const {
    const PrintfToLog kernel_output;  // standard output is for the results
    ProgressBar progress;
    for (std::size_t saved = 0; !session.done();) {
      progress.show(session.progress(), session.activity());
      session.step();
      if (session.report().results.size() == saved) continue;
      saved = session.report().results.size();
      for (const Output& output : outputs_) {
        if (is_plain_file(output.file)) write_report(output.file, output.text_of(session.report()));
      }
      write_after_fault(closing_reports(session.report()));
    }
  }

  static bool is_plain_file(const std::string& file) {
    std::error_code absent;
    return !file.empty() && file != "-" && !std::filesystem::is_other(file, absent);
  }

  /// Those that can be written only once.
  [[nodiscard]] std::vector<PendingReport> closing_reports(const BenchReport& report) const {
    std::vector<PendingReport> reports;
    for (const Output& output : outputs_) {
      if (!output.file.empty() && !is_plain_file(output.file)) {
        reports.push_back({output.file, output.text_of(report)});
      }
    }
    if (std::ranges::count(outputs_, "-", &Output::file) == 0)
      reports.push_back({"-", to_table(report)});
    return reports;
  }

  void print(const BenchReport& report) const {
    write_after_fault({});
    for (const auto& [destination, text] : closing_reports(report)) write_report(destination, text);
  }

  static int verdict(const BenchSession& session) {
    std::vector<std::string> problems = session.failures();
    for (const BenchResult& result : session.report().results) {
      if (result.verified) continue;
      problems.push_back(fmt::format(
          "{} {}: OpenGL's pixels are not those of a second run of the kernel; either the path is "
          "wrong here, or the kernel does not repeat itself",
          describe_frame(result), result.path));
    }
    for (const std::string& problem : problems) log(LogLevel::error, problem);
    return problems.empty() ? exit_done : exit_failed;
  }

  SettingsOptions settings_;
  BenchPlan plan_;
  std::array<Output, 3> outputs_{{{to_json_text}, {to_csv}, {to_markdown}}};
};

}  // namespace

extern const CommandInfo bench_command{
    "bench", "Checks and times paths; without --path, all that work here",
    "  kernelscope bench\n"
    "  kernelscope bench --path pbo,surface --size 1920x1080,3840x2160 --format rgba16f\n"
    "  kernelscope bench my.cu --json before.json",
    make_command<Bench>};

}  // namespace ks
