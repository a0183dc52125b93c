#include "app/cli/command.hpp"
#include "app/cli/output.hpp"
#include "app/cli/profile_job.hpp"
#include "app/cli/settings_options.hpp"
#include "core/log.hpp"
#include "core/names.hpp"
#include "fault/output.hpp"
#include "workspace/workspace.hpp"

namespace ks {
namespace {

/// --frames and --warm-up.
class CaptureOptions : Pinned {
 public:
  explicit CaptureOptions(Options& options) {
    options.value(
        "--frames", "N", "Frames to capture; by default 1 for ncu, else 100",
        [&](const std::string& text) { frames_ = parse_integer(text, 1, max_captured_frames); });
    options.value("--warm-up", "N", "Frames to run first; by default 20",
                  [&](const std::string& text) { warm_up_ = parse_integer(text, 0, 1'000'000); });
  }

  [[nodiscard]] Capture resolve(int default_frames) const {
    return {frames_.value_or(default_frames), warm_up_};
  }

 private:
  std::optional<int> frames_;
  int warm_up_ = Capture().warm_up;
};

class Profile final : public Command {
 public:
  explicit Profile(Options& options) : settings_(options), capture_(options) {
    options.value("--tool", "NAME", "ncu, nsys, or trace: a Chrome trace, which needs no Nsight",
                  [&](const std::string& text) { tool_ = &find_named(all_tools(), text, "tool"); });
    options.report("-o,--output", "The report; by default named after the kernel", output_);
    options.flag("--print", "Print the tool's command line, and stop", print_);
    options.flag("--open", "Open the report in Nsight's own UI", open_);
  }

  int run() override {
    if (tool_ == nullptr) {
      fail_usage("profile needs --tool; choose from {}", list_names(all_tools()));
    }
    const Settings settings = settings_.resolve();
    const Capture capture = capture_.resolve(tool_->default_frames);
    if (output_.empty()) output_ = default_report_name(tool_->tool, settings);
    if (tool_->tool == Tool::trace) {
      write_trace(settings, capture);
    } else {
      if (output_ == "-") fail_usage("{}'s report cannot go to standard output", tool_->name);
      run_tool(plan_profile(tool_->tool, settings, capture, output_));
    }
    return exit_done;
  }

 private:
  void write_trace(const Settings& settings, const Capture& capture) const {
    if (print_ || open_) {
      fail_usage("--print and --open are for ncu and nsys; a trace runs no tool");
    }
    require_report_writable(output_, named_files(settings));
    const std::string trace = [&] {
      const PrintfToLog kernel_output;  // standard output may be the trace's
      return capture_trace(settings, capture);
    }();
    write_report(output_, trace);
    if (output_ == "-") return;
    log(LogLevel::info, fmt::format("wrote {}: {} frames; open it in Perfetto (ui.perfetto.dev)",
                                    output_, capture.frames));
  }

  void run_tool(const NsightJob& job) const {
    if (print_) {
      if (!job.tool_found) log(LogLevel::warning, missing_tool_advice(job.tool));
      write_report("-", shell_line(job.command) + "\n");
      return;
    }
    if (job.tool_found) log(LogLevel::info, "running " + shell_line(job.command));
    for (const NcuFigures& figures : run_nsight(job)) write_report("-", figures_text(figures));
    log(LogLevel::info, fmt::format("wrote {}; {} opens it", job.report.string(), tool_->viewer));
    if (open_) open_in_viewer(job.tool, job.report);
  }

  SettingsOptions settings_;
  CaptureOptions capture_;
  const ToolInfo* tool_ = nullptr;
  std::string output_;
  bool print_ = false;
  bool open_ = false;
};

class CaptureFrames final : public Command {
 public:
  explicit CaptureFrames(Options& options) : settings_(options), capture_(options) {}

  int run() override {
    capture_for_nsight(settings_.resolve(), capture_.resolve(1));
    return exit_done;
  }

 private:
  SettingsOptions settings_;
  CaptureOptions capture_;
};

}  // namespace

extern const CommandInfo profile_command{
    "profile", "Profiles frames under Nsight Compute or Systems, or writes a Chrome trace",
    "  kernelscope profile --tool ncu --kernel mandelbrot -o mandelbrot.ncu-rep\n"
    "  kernelscope profile --tool ncu my.cu --size 3840x2160 --print\n"
    "  kernelscope profile --tool nsys --path pbo --frames 200 -o pbo.nsys-rep\n"
    "  kernelscope profile --tool trace --path external -o frames.json",
    make_command<Profile>};

extern const CommandInfo capture_command{
    capture_command_name, "", "  ncu --profile-from-start off kernelscope profile-capture",
    make_command<CaptureFrames>};

}  // namespace ks
