// The Bindings tab. It is needed most while a file does not load, so it then analyses it itself.
#include "app/window/background_job.hpp"
#include "app/window/feature.hpp"
#include "program/catalogue.hpp"
#include "program/file_program.hpp"
#include "ui/bindings_panel.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

using SharedAnalysis = std::shared_ptr<const plain::Analysis>;

/// Null for a per-pixel file, and for one that does not compile, of which the banner tells.
SharedAnalysis analyse_file(const Settings& settings, int architecture,
                            const std::stop_token& cancel) {
  try {
    const KernelSource source = read_kernel(settings.kernel, settings.kernel_options);
    if (is_per_pixel(source)) return nullptr;
    return std::make_shared<plain::Analysis>(
        plain::analyse(source, settings.kernel_options.plain, architecture, cancel));
  } catch (const Error&) {
    return nullptr;
  }
}

class Bindings final : public Feature {
 public:
  using Feature::Feature;

  [[nodiscard]] const char* tab() const override { return "Bindings"; }

  void update() override {
    if (bench.loading()) {
      asked_.reset();  // the file may have changed
    } else if (!failed_file()) {
      asked_.reset();
      job_.abandon();
      if (bench.settings.kernel == bench.scene().settings.kernel) {
        show(bench.scene().settings.kernel, bench.scene().program->info().analysis);
      }
    } else if (asked_ != bench.failure->settings) {
      start_analysis(bench.failure->settings);
    } else if (job_.busy()) {
      bench.wake();
      std::optional<SharedAnalysis> analysis = job_.take();
      if (!analysis) return;
      show(asked_->kernel, std::move(*analysis));
      if (analysis_ && !analysis_->problems.empty()) bench.tab = tab();
    }
  }

  void draw_tab() override {
    const Settings wanted = failed_file() ? bench.failure->settings : bench.settings;
    if (!analysis_ || kernel_ != wanted.kernel) {
      if (bench.loading() || job_.busy()) return ui::empty_state("Compiling…", "");
      ui::empty_state("This kernel needs no bindings",
                      "Open a .cu file with plain __global__ kernels to see, and change, what "
                      "their arguments get.");
      return;
    }
    const ui::BindingChoices before{wanted.kernel_options.plain, wanted.shape.block};
    ui::BindingChoices choices = before;
    ui::bindings_panel(*analysis_, wanted.format, choices);
    if (choices == before) return;
    Settings& settings = bench.settings;
    settings.kernel = wanted.kernel;
    settings.controls = wanted.controls;
    settings.kernel_options = wanted.kernel_options;
    settings.kernel_options.plain = choices.options;
    settings.shape.block = choices.block;
    bench.failure.reset();
  }

 private:
  /// Whether the last thing that the user asked for is a kernel file that did not run.
  [[nodiscard]] bool failed_file() const {
    return bench.failure && is_kernel_file(bench.failure->settings.kernel) &&
           bench.settings.kernel == bench.scene().settings.kernel &&
           bench.settings.kernel_options == bench.scene().settings.kernel_options;
  }

  void show(const std::string& kernel, SharedAnalysis analysis) {
    kernel_ = kernel;
    analysis_ = std::move(analysis);
  }

  void start_analysis(const Settings& settings) {
    const CudaDevice* device = bench.machine().cuda();
    const int architecture =
        device != nullptr ? device->architecture : CompileRequest().architecture;
    asked_ = settings;
    job_.start([=](const std::stop_token& cancel) {
      return analyse_file(settings, architecture, cancel);
    });
  }

  std::string kernel_;
  SharedAnalysis analysis_;  // of kernel_
  std::optional<Settings> asked_;
  BackgroundJob<SharedAnalysis> job_;
};

}  // namespace

std::unique_ptr<Feature> make_bindings(Workbench& bench) {
  return std::make_unique<Bindings>(bench);
}

}  // namespace ks
