// The right pane: values, the view's options, and comparisons.
#include <algorithm>

#include "app/window/feature.hpp"
#include "app/window/image_dialogs.hpp"
#include "app/window/reference_maker.hpp"
#include "image/image_file.hpp"
#include "inspect/unwritten.hpp"
#include "render/json.hpp"
#include "ui/file_browser.hpp"
#include "ui/inspector_panel.hpp"

namespace ks {
namespace {

class Inspector final : public Feature {
 public:
  explicit Inspector(Workbench& workbench)
      : Feature(workbench),
        inspection_(bench.machine().context(), bench.machine().clock()),
        maker_(workbench) {
    follow_input();
  }

  std::vector<Action> actions() override {
    const auto expose = [this](float stops) {
      return [=, this] {
        state_.display.exposure = std::clamp(state_.display.exposure + stops, -16.0F, 16.0F);
      };
    };
    return {
        {Menu::view, "Inspector", ImGuiKey_I, [this] { open_ = !open_; }, [this] { return open_; }},
        {Menu::view, "More exposure", ImGuiKey_RightBracket, expose(0.5F)},
        {Menu::view, "Less exposure", ImGuiKey_LeftBracket, expose(-0.5F)},
        {Menu::view, "Copy the pixel", ImGuiMod_Ctrl | ImGuiKey_C, [this] { copy(); }}};
  }

  void scene_changed(const Scene& /*before*/) override {
    follow_input();
    if (state_.pinned && !PixelBox{{}, bench.renderer().spec().size}.holds(*state_.pinned)) {
      state_.pinned.reset();
    }
  }

  void update() override {
    if (wants_poison() != poisoned_) bench.render_again();
    if (inspection_.collect() && open_) bench.wake();
    if (!maker_.busy()) return;
    bench.wake();
    if (std::optional<Reference> made = maker_.take()) {
      reference_ = std::move(made);
      inspection_.invalidate();
    }
  }

  void before_render(FrameRequest& request) override {
    const bool was_poisoned = std::exchange(poisoned_, wants_poison());
    if (poisoned_) request.poison = poison_for(bench.renderer().spec().format);
    // Or the poison would stay in the pixels that the kernel misses.
    if (was_poisoned && !poisoned_) request.poison = float4{};
    maker_.note_frame(request);
  }

  void after_render() override {
    inspection_.invalidate();
    std::vector<Pass> passes = poisoned_ ? bench.renderer().passes() : std::vector<Pass>();
    blank_ = blank_pixel(passes);
  }

  bool draw_frame(const Placement& placement) override {
    if (!showing()) return false;
    // Marks slow the draw, whose time is a path's, so they wait until there is something to mark.
    const std::optional<FrameFigures>& figures = inspection_.figures();
    if (figures ? figures->of(Oddity::nan).pixels + figures->of(Oddity::infinite).pixels > 0
                : FrameMeter::why_unavailable(bench.machine().context().gl()).has_value()) {
      mark_until_us_ = cpu_now_us() + 5e6;  // for values that come and go
    }
    DisplayOptions options = state_.display;
    options.mark_non_finite = options.mark_non_finite && cpu_now_us() < mark_until_us_;
    display_.draw(bench.renderer(), placement, subject(), options, facts().full_error());
    return true;
  }

  void before_swap() override {
    if (!showing()) return;
    inspection_.request(subject(),
                        {.hovered = hovered(),
                         .pinned = state_.pinned,
                         .grid = ui::labelled_pixels(bench.viewport.mapping)},
                        bench.renderer().frames() - 1);
  }

  void draw_over_frame() override {
    if (showing()) ui::inspector_overlay(facts(), bench.viewport, state_);
  }

  [[nodiscard]] bool has_right_pane() const override { return open_; }

  void draw_right_pane() override {
    if (!showing()) return ui::inspector_without_frame(bench.held());
    const ui::InspectorRequest request = ui::inspector_panel(facts(), state_);
    if (request.copy) copy();
    if (request.use_floats) bench.settings.format = Format::rgba32f;
    if (request.go_to) {
      state_.pinned = request.go_to;
      bench.view = ui::looking_at(bench.view, *request.go_to, bench.viewport.mapping.frame);
    }
    if (!maker_.busy()) compare(request);
  }

  void draw_windows() override {
    if (const auto file = browser_.draw()) maker_.from_file(*file);
  }

  void save(Json& state) const override { state["inspector_open"] = open_; }
  void restore(const Json& state) override { read_field(state, "inspector_open", open_); }

 private:
  [[nodiscard]] bool showing() const {
    return open_ && !bench.held() && bench.renderer().view() != nullptr;
  }
  [[nodiscard]] bool wants_poison() const { return open_ && state_.find_unwritten; }

  [[nodiscard]] std::optional<PixelPlace> hovered() const {
    const std::optional<ui::Point>& at = bench.viewport.hovered;
    if (!at) return std::nullopt;
    return PixelPlace{static_cast<int>(at->x), static_cast<int>(at->y)};
  }

  [[nodiscard]] Subject subject() const {
    const GlView& view = *bench.renderer().view();
    Subject subject{view, bench.scene().settings.flip_y, state_.display.range};
    if (poisoned_) subject.unwritten = blank_.value_or(poison_for(view.spec.format));
    if (reference_ && reference_->image().size == view.spec.size) subject.reference = &*reference_;
    return subject;
  }

  [[nodiscard]] ui::InspectorFacts facts() const {
    Machine& machine = bench.machine();
    const ProgramInfo& program = bench.scene().program->info();
    ui::InspectorFacts facts{
        .inspection = inspection_,
        .frame = bench.renderer().view()->spec,
        .flip_y = bench.scene().settings.flip_y,
        .input_is_deep = !input_.empty() && bench.scene().input &&
                         bench.scene().input->image().type != SampleType::uint8,
        .hovered = hovered(),
        .reference = reference_ ? &*reference_ : nullptr,
        .why_no_figures = FrameMeter::why_unavailable(machine.context().gl()).value_or(""),
        .making_reference = maker_.busy(),
        .blanks_are_unwritten = blank_.has_value()};
    if (program.analysis) facts.why_no_cpu = "Only per-pixel kernels run on the CPU.";
    if (!bench.on_cuda()) facts.why_no_cpu = "The frame is the CPU's result already.";
    for (const PathInfo& path : all_paths()) {
      if (path.name != bench.renderer().path().name && !machine.why_unavailable(path) &&
          !why_unfit(program, path)) {
        facts.other_paths.push_back(path.name);
      }
    }
    return facts;
  }

  /// The sRGB switch goes on when linear light starts to show, and off when it stops.
  void follow_input() {
    const Scene& scene = bench.scene();
    const std::string shown = scene.program->info().reads_input ? scene.settings.input : "";
    if (shown == std::exchange(input_, shown)) return;
    const bool linear = holds_linear_light(shown);
    if (std::exchange(linear_input_, linear) || linear) state_.display.srgb = linear;
  }

  void copy() {
    const std::string line = showing() ? ui::pixel_line(facts(), state_) : "";
    if (line.empty()) return;
    ImGui::SetClipboardText(line.c_str());
    bench.notify("Copied " + line);
  }

  void compare(const ui::InspectorRequest& request) {
    using enum ui::InspectorRequest::Compare;
    switch (request.compare) {
      case as_before: break;
      case nothing: reference_.reset(); break;
      case snapshot: maker_.from_snapshot(); break;
      case file: browser_.open(image_to_open("Compare with an image", {})); break;
      case path: maker_.from_path(request.path); break;
      case cpu: maker_.from_cpu(); break;
    }
  }

  bool open_ = true;
  bool poisoned_ = false;  // the last frame was
  std::optional<float4> blank_;
  double mark_until_us_ = 0;
  std::string input_;
  bool linear_input_ = false;
  ui::InspectorState state_;
  Inspection inspection_;
  Display display_;
  ReferenceMaker maker_;
  std::optional<Reference> reference_;
  ui::FileBrowser browser_;
};

}  // namespace

std::unique_ptr<Feature> make_inspector(Workbench& bench) {
  return std::make_unique<Inspector>(bench);
}

}  // namespace ks
