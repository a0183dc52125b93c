#include "app/cli/command.hpp"
#include "app/cli/output.hpp"
#include "app/cli/settings_options.hpp"
#include "core/error.hpp"
#include "core/log.hpp"
#include "plain/guard.hpp"
#include "plain/report.hpp"
#include "program/file_program.hpp"
#include "program/plain_program.hpp"

namespace ks {
namespace {

std::string describe_controls(const ControlSchema& schema) {
  if (schema.controls.empty()) return "\nIt has no controls.\n";
  std::string text =
      schema.reset_on_change ? "\nControls (a change restarts it)\n" : "\nControls\n";
  for (const Control& control : schema.controls) text += fmt::format("  {}\n", describe(control));
  return text;
}

/// "sm_90a": a --cuda-flag may have chosen another than --arch.
std::string target_of(const std::string& ptx) {
  const std::size_t start = ptx.find("sm_", ptx.find(".target"));
  return ptx.substr(start, ptx.find_first_of(", \n", start) - start);
}

/// Plans frame 0, which shows the values and shapes that are out of range.
void rehearse(const plain::Analysis& analysis, const Settings& settings) {
  const std::vector<std::byte> controls = pack_controls(analysis.schema, settings.controls);
  if (!settings.input.empty()) return;  // the sizes follow an image that is not read here
  const Size input = analysis.reads_input ? make_cone().size : Size{1920, 1080};
  const Format format = settings.format.value_or(analysis.default_format().value_or(Format::rgba8));
  plain::Situation situation{.size = settings.size.value_or(analysis.default_size.value_or(input)),
                             .input_size = input,
                             .controls = controls,
                             .block = settings.shape.block,
                             .layout = &analysis.frame_layout(format)};
  situation.target.pitch = plain::drawing_pitch(analysis, situation, {});
  for (const auto& [name, buffer] : analysis.buffers)
    plain::buffer_bytes(analysis, name, situation);
  plain::Swaps swaps;
  plain::plan_launches(analysis, situation, swaps, [](const auto&...) { return 0; });
}

class Check final : public Command {
 public:
  explicit Check(Options& options) : settings_(options) {
    options.value("--arch", "N", "Compile for sm_N; by default the card's, or 75 without one",
                  [&](const std::string& text) {
                    architecture_ =
                        parse_integer(text.substr(text.starts_with("sm_") ? 3 : 0), 75, 999);
                  });
    options.value("--ptx", "FILE", "Write the PTX; - is standard output", ptx_);
    options.value("--sass", "FILE", "Write the SASS; needs nvdisasm or cuobjdump", sass_);
  }

  int run() override {
    const Settings settings = settings_.resolve({.kernel = ""});
    require_report_writable(ptx_);
    require_report_writable(sass_);
    if (settings.kernel.empty()) fail_usage("check needs a FILE.cu");
    if (settings.device.backend == BackendChoice::cpu) {
      if (architecture_ || !ptx_.empty() || !sass_.empty()) {
        fail_usage("--arch, --ptx and --sass are about CUDA, and cannot go with --backend cpu");
      }
    } else if (!architecture_) {
      architecture_ = why_no_cuda()
                          ? CompileRequest().architecture
                          : query_cuda_device(settings.device.device.value_or(0)).architecture;
    }
    const KernelSource source = read_kernel(settings.kernel, settings.kernel_options);
    const std::string report =
        is_per_pixel(source) ? check_per_pixel(source, settings) : check_plain(source, settings);
    if (ptx_ != "-" && sass_ != "-") write_report("-", report);
    return exit_done;
  }

 private:
  [[nodiscard]] std::string check_per_pixel(const KernelSource& source,
                                            const Settings& settings) const {
    const ProgramInfo info =
        describe_pixel_file(source, compile_pixel_kernel(source, architecture_));
    pack_controls(info.schema, settings.controls);  // a wrong --set is an error here too
    warn_of_unused(settings.kernel_options.plain, info.name);
    std::string text = finish(source, *info.compiled) + "\nIt is a per-pixel kernel.\n";
    for (const KernelFigures& kernel : info.compiled->kernels) {
      if (kernel.name == info.compiled->lowered_names.at(0)) {
        text += "  " + plain::describe(kernel) + "\n";
      }
    }
    if (info.reads_input) text += "  reads the input image\n";
    if (info.keeps_state) text += "  reads the previous frame\n";
    return text + describe_controls(info.schema);
  }

  [[nodiscard]] std::string check_plain(const KernelSource& source,
                                        const Settings& settings) const {
    if (!architecture_) refuse_plain_on_cpu(settings.kernel);
    const plain::Analysis analysis =
        plain::analyse(source, settings.kernel_options.plain, *architecture_);
    const std::string text = finish(source, *analysis.compiled) +
                             plain::report(analysis, settings.format, settings.shape.block);
    for (const std::string& warning : analysis.warnings) log(LogLevel::warning, warning);
    // What did bind helps in mending what did not.
    if (!analysis.problems.empty() && ptx_ != "-" && sass_ != "-") write_report("-", text);
    analysis.require_runnable();
    rehearse(analysis, settings);
    return text + describe_controls(analysis.schema);
  }

  /// Logs the warnings, writes the listings, and gives the report's first line.
  [[nodiscard]] std::string finish(const KernelSource& source, const Compiled& compiled) const {
    log_warnings(compiled);
    if (!ptx_.empty()) write_report(ptx_, compiled.ptx);
    if (!sass_.empty()) {
      const auto sass = disassemble(compiled.binary);
      if (!sass) {
        fail("--sass needs nvdisasm or cuobjdump from the CUDA Toolkit; neither was found");
      }
      write_report(sass_, *sass);
    }
    return fmt::format("{} compiles with {} for {}.\n", source.file.filename().string(),
                       compiled.compiler_name, architecture_ ? target_of(compiled.ptx) : "the CPU");
  }

  SettingsOptions settings_;
  std::optional<int> architecture_;  // none for the CPU
  std::string ptx_;
  std::string sass_;
};

}  // namespace

extern const CommandInfo check_command{
    "check", "Compiles a kernel file, with or without a GPU, and shows what it found",
    "  kernelscope check my.cu\n"
    "  kernelscope check my.cu -I include -D STEPS=8 --cuda-flag=--use_fast_math --ptx -",
    make_command<Check>};

}  // namespace ks
