#include "program/plain/runner.hpp"

#include <algorithm>

#include "fault/bad_access.hpp"

namespace ks::plain {
namespace {

constexpr int max_trials = 3;

ConvertSource source_of(const Layout& layout, bool opaque) {
  const auto index = [&](char channel) {
    const bool grey = layout.order.size() == 1 && channel != 'a';
    return grey ? 0 : static_cast<int>(layout.order.find(channel));
  };
  return {.step = static_cast<unsigned>(layout.pixel_bytes()),
          .type = layout.type,
          .doubles = layout.doubles,
          .red = index('r'),
          .green = index('g'),
          .blue = index('b'),
          .alpha = opaque ? -1 : index('a')};
}

bool has_frame(const Analysis& analysis) {
  return std::ranges::any_of(analysis.passes,
                             [](auto& pass) { return pass.find(Binding::Kind::frame); });
}

void warn_of_cut_input(const Analysis& analysis, const Situation& situation,
                       const Runner::Say& say) {
  for (const Binding* binding : analysis.all_bindings()) {
    if (binding->kind != Binding::Kind::input ||
        bound_input_size(analysis, *binding, situation) == situation.input_size) {
      continue;
    }
    say(LogLevel::warning,
        fmt::format("nothing tells the kernel the input's size, so '{0}' gets the {1} input cut or "
                    "extended to the frame's {2}; --bind '{0}=input(whole)' keeps it as it is",
                    binding->field.name, to_string(situation.input_size),
                    to_string(situation.size)));
  }
}

}  // namespace

bool needs_canvas(const Analysis& analysis, const Verdict& verdict, const Situation& situation,
                  const Target& frame) {
  const FrameUse& use = analysis.frame;
  const bool other_rows =
      use.through == Field::Kind::pointer && situation.target.pitch != frame.pitch;
  // A path may hand out another slot each frame, so contents last only in the canvas.
  return analysis.view || use.is_read || use.from_input || use.opaque || verdict.opaque ||
         verdict.own_memory || other_rows || situation.layout != &layout_of(frame.format);
}

ConvertSource conversion_source(const Analysis& analysis, const Verdict& verdict,
                                const Situation& situation) {
  const std::optional<View>& view = analysis.view;
  ConvertSource source = source_of(view ? *view->layout : *situation.layout,
                                   analysis.frame.opaque || (verdict.opaque && !view));
  if (view) {
    const std::size_t element = analysis.buffers.at(view->buffer).element_bytes;
    source.step =
        round_up(std::max<std::size_t>(source.step, element), view->layout->sample_size());
    source.bytes = buffer_bytes(analysis, view->buffer, situation);
    source.pitch = 1ULL * source.step * situation.size.width;
  } else {
    source.pitch = situation.target.pitch;
    source.bytes = source.pitch * situation.size.height;
  }
  return source;
}

Runner::TrialKey Runner::key_for(const FrameInputs& frame) const {
  TrialKey key{frame.target.format, frame.target.pitch, frame.shape.block};
  if (refusal_ || verdict_.opaque) {
    key.controls.assign(frame.controls.begin(), frame.controls.end());
  }
  return key;
}

Situation Runner::situation_for(const FrameInputs& frame) const {
  const Size size{frame.target.width, frame.target.height};
  Situation situation{.size = size,
                      .input_size = frame.input != nullptr ? frame.input->image().size : size,
                      .time = frame.moment.time,
                      .frame = frame.moment.frame,
                      .mouse = frame.moment.mouse,
                      .mouse_down = frame.moment.mouse_down,
                      .controls = frame.controls,
                      .block = frame.shape.block,
                      .exact_blocks = verdict_.exact_blocks,
                      .repeated = repeated_ && frame_ == frame.moment.frame,
                      .layout = &analysis_.frame_layout(frame.target.format),
                      .target = frame.target};
  situation.target.pitch = drawing_pitch(analysis_, situation, verdict_);
  return situation;
}

Situation Runner::aimed_situation(const FrameInputs& frame) {
  Situation situation = situation_for(frame);
  if (!needs_canvas(analysis_, verdict_, situation, frame.target)) {
    canvas_.reset();
    return situation;
  }
  const Padding padding = grid_padding(analysis_, situation);
  if (!canvas_ || !canvas_->has_shape(*situation.layout, situation.target.pitch, padding)) {
    canvas_.emplace(analysis_.frame.through == Field::Kind::surface, *situation.layout,
                    situation.target.pitch, padding, stream_);
  }
  canvas_->aim(situation.target);
  return situation;
}

Verdict Runner::make_trial(const FrameInputs& frame, StageClock& clock) {
  const NvtxRange range("trial");
  Situation situation = situation_for(frame);
  situation.frame = 0;
  situation.repeated = false;
  const Padding padding = trial_padding(analysis_, situation);
  if (checked_ != nullptr) {
    checked_->code->if_due(frame, false, [&] {
      Rehearsal(analysis_, *checked_, situation, padding, stream_, &memory_).run(frame, situation);
    });
  }
  std::vector<std::byte> bytes(padding.total());
  poison(bytes);
  for (int y = 0; analysis_.frame.is_read && y < situation.size.height; ++y) {
    std::fill_n(&bytes[padding.before + 1ULL * y * situation.target.pitch],
                situation.layout->pixel_bytes() * situation.size.width, std::byte{});
  }
  Canvas canvas(analysis_.frame.through == Field::Kind::surface, *situation.layout,
                situation.target.pitch, padding, stream_);
  canvas.write(bytes);
  bytes = std::vector<std::byte>();  // it is as large as what is read back
  canvas.aim(situation.target);
  memory_.copy_input_to_frame(frame.input, situation);

  Memory memory(analysis_, stream_, &memory_);
  const Resolver resolve = memory.resolver(situation, frame.input);
  Swaps swaps;
  std::vector<Pass> passes =
      module_.passes_for(plan_launches(analysis_, situation, swaps, resolve));
  const Module::Values values = module_.save_variables(stream_);
  module_.start_variables(situation, resolve, stream_);
  launch(passes, stream_, clock);
  finish(stream_);
  module_.restore_variables(values, stream_);
  memory.check_guards();
  return has_frame(analysis_) ? judge(analysis_, situation, canvas.read()) : Verdict();
}

void Runner::make_trials(const FrameInputs& frame, StageClock& clock, const Say& say) {
  verdict_ = {};
  for (int trial = 0; trial < max_trials; ++trial) {
    Verdict verdict = make_trial(frame, clock);
    for (const std::string& note : verdict.notes) say(LogLevel::info, note);
    for (const std::string& warning : verdict.warnings) say(LogLevel::warning, warning);
    const bool again = verdict.wants_another_trial();
    verdict.exact_blocks = verdict.exact_blocks || verdict_.exact_blocks;
    verdict.pitch = std::max(verdict.pitch, verdict_.pitch);
    verdict_ = std::move(verdict);
    if (!again) return warn_of_cut_input(analysis_, situation_for(frame), say);
  }
  fail("the kernel overruns its rows whatever its blocks; check --size, --block and --grid");
}

void Runner::rehearse(const FrameInputs& frame, bool is_new) {
  Situation situation = aimed_situation(frame);
  situation.repeated = frame_ == frame.moment.frame;
  std::unique_ptr<Rehearsal> rehearsal = std::move(rehearsal_);  // one that is caught is half-run
  if (!rehearsal) {
    const Padding exact{.bytes = 1ULL * situation.target.pitch * situation.size.height};
    rehearsal =
        std::make_unique<Rehearsal>(analysis_, *checked_, situation,
                                    canvas_ ? grid_padding(analysis_, situation) : exact, stream_);
  }
  rehearsal->run(frame, situation);
  // Its memory is kept only once the controls have moved, since they will then move again.
  if (!is_new || checked_->code->checks_every_frame()) rehearsal_ = std::move(rehearsal);
}

void Runner::prepare(const FrameInputs& frame, StageClock& clock, const Say& say) {
  const bool is_new = tried_ != key_for(frame);
  if (is_new) {
    rehearsal_.reset();
    refusal_.reset();
    tried_.reset();
    try {
      make_trials(frame, clock, say);
    } catch (const BadAccess&) {
      throw;
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::device_fault) throw;
      refusal_ = error;
    }
    tried_ = key_for(frame);
  }
  if (refusal_) throw Error(*refusal_);

  if (checked_ != nullptr) checked_->code->if_due(frame, true, [&] { rehearse(frame, is_new); });

  const bool first = !frame_;
  repeated_ = frame_ == frame.moment.frame;
  frame_ = frame.moment.frame;
  swaps_ = next_swaps_;
  const Situation situation = aimed_situation(frame);
  const Resolver resolve = memory_.resolver(situation, frame.input);
  if (first) {
    module_.start_variables(situation, resolve, stream_);
  } else {
    module_.update_variables(situation, resolve, stream_);
  }
  memory_.copy_input_to_frame(frame.input, situation);
}

std::vector<Pass> Runner::plan(const FrameInputs& frame) {
  const Situation situation = aimed_situation(frame);
  const bool is_prepared = frame_ == frame.moment.frame;
  Swaps swaps = is_prepared ? swaps_ : next_swaps_;
  std::vector<Pass> passes = module_.passes_for(
      plan_launches(analysis_, situation, swaps, memory_.resolver(situation, frame.input)));
  if (canvas_) passes.push_back(conversion(frame, situation, swaps));
  if (is_prepared) next_swaps_ = std::move(swaps);
  return passes;
}

Pass Runner::conversion(const FrameInputs& frame, const Situation& situation, const Swaps& swaps) {
  ConvertSource source = conversion_source(analysis_, verdict_, situation);
  if (analysis_.view) {
    source.pixels = memory_.buffer(swaps.memory_of(analysis_.view->buffer), situation).start();
  } else {
    source.pixels = situation.target.pixels;
    source.surface = situation.target.surface;
  }
  Pass pass{.name = "convert",
            .kernel = convert_kernel(),
            .grid = dim3(divide_up(situation.size.width, 32), divide_up(situation.size.height, 8)),
            .block = dim3(32, 8),
            .stage = Stage::convert};
  pass.arguments.add(source);
  pass.arguments.add(frame.target);
  return pass;
}

}  // namespace ks::plain
