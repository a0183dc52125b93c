// The Compare tab: every path, on the scene that the window shows.
#include "app/window/feature.hpp"
#include "bench/session.hpp"
#include "os/files.hpp"
#include "ui/compare_panel.hpp"

namespace ks {
namespace {

using ui::CompareRequest;

class Compare final : public Feature {
 public:
  using Feature::Feature;

  [[nodiscard]] const char* tab() const override { return "Compare"; }
  [[nodiscard]] bool holds_frames() const override { return session_ != nullptr; }

  std::vector<Action> actions() override {
    return {{Menu::profile, "Compare paths", ImGuiKey_C, [this] {
               request_ = CompareRequest::compare;
               bench.tab = tab();
             }}};
  }

  void draw_tab() override {
    std::optional<ui::Progress> progress;
    if (session_) progress = {session_->progress(), session_->activity()};
    const CompareRequest request = ui::compare_panel(report_, progress);
    if (request != CompareRequest::none) request_ = request;
  }

  void update() override {
    switch (std::exchange(request_, CompareRequest::none)) {
      case CompareRequest::compare: start({bench.renderer().spec().size}, 1); break;
      case CompareRequest::sweep: start(sweep_sizes(), 0.2); break;
      case CompareRequest::cancel: stop(); break;
      case CompareRequest::save_json: save_as(".json", to_json_text(report_)); break;
      case CompareRequest::save_csv: save_as(".csv", to_csv(report_)); break;
      case CompareRequest::save_markdown: save_as(".md", to_markdown(report_)); break;
      case CompareRequest::none: break;
    }
    if (!session_) return;
    std::unique_ptr<BenchSession> session = std::move(session_);  // an error ends it
    session->step();
    report_ = session->report();
    session_ = std::move(session);
    if (session_->done()) stop();
  }

 private:
  [[nodiscard]] std::vector<Size> sweep_sizes() const {
    if (!bench.on_cuda()) return {{160, 90}, {320, 180}, {640, 360}, {1280, 720}};
    return {{640, 360}, {1280, 720}, {1920, 1080}, {3840, 2160}, {7680, 4320}};
  }

  void start(const std::vector<Size>& sizes, double seconds_each) {
    BenchPlan plan{.rule = {.seconds = seconds_each}};
    Scene scene = bench.scene();
    scene.settings.time = bench.time;
    if (sizes.size() > 1) scene.settings.pitch.reset();
    // A shape that was tuned for one path and size would handicap the others.
    if (scene.program->info().takes_pixels_per_thread) scene.settings.shape = {};
    for (const Size size : sizes) {
      scene.settings.size = size;
      std::ranges::move(on_every_path(bench.machine(), scene), std::back_inserter(plan.cases));
    }
    session_ = std::make_unique<BenchSession>(bench.machine(), std::move(plan));
  }

  void stop() {
    if (!session_) return;
    for (const std::string& failure : session_->failures()) bench.report(failure);
    session_.reset();
    bench.wake();
  }

  void save_as(const char* extension, const std::string& text) {
    const std::filesystem::path file = unused_file_name("comparison", extension);
    write_file(file, text);
    bench.notify("Saved " + file.string());
  }

  CompareRequest request_ = CompareRequest::none;
  std::unique_ptr<BenchSession> session_;
  BenchReport report_;
};

}  // namespace

std::unique_ptr<Feature> make_compare(Workbench& bench) {
  return std::make_unique<Compare>(bench);
}

}  // namespace ks
