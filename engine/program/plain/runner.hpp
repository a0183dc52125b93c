#pragma once

#include <functional>
#include <optional>

#include "core/log.hpp"
#include "program/plain/convert.hpp"
#include "program/plain/memory.hpp"
#include "program/plain/module.hpp"
#include "program/plain/rehearsal.hpp"
#include "program/program.hpp"

namespace ks::plain {

/// Whether the passes draw into memory of their own, and not into `frame`, which is the path's.
bool needs_canvas(const Analysis& analysis, const Verdict& verdict, const Situation& situation,
                  const Target& frame);

/// How the canvas, or the buffer on view, is read. The caller adds where it is.
ConvertSource conversion_source(const Analysis& analysis, const Verdict& verdict,
                                const Situation& situation);

/// What a plain program keeps from its frame 0 on: its memory, and what its trial showed.
class Runner : Pinned {
 public:
  using Say = std::function<void(LogLevel, const std::string&)>;

  /// `checked` is null where there are no memory checks.
  Runner(const Analysis& analysis, const Module& module, const CheckedModule* checked,
         cudaStream_t stream)
      : analysis_(analysis),
        module_(module),
        checked_(checked),
        stream_(stream),
        memory_(analysis, stream) {}

  /// Makes a trial where the frame or the launch is new, checks its accesses, and sets the
  /// variables.
  void prepare(const FrameInputs& frame, StageClock& clock, const Say& say);
  std::vector<Pass> plan(const FrameInputs& frame);

  /// Null until a trial has passed.
  [[nodiscard]] const Verdict* verdict() const { return tried_ && !refusal_ ? &verdict_ : nullptr; }

 private:
  /// A trial speaks for the frames that agree with it in these.
  struct TrialKey {
    Format format;
    unsigned pitch;
    std::optional<Size> block;
    std::vector<std::byte> controls;  // only where a control may be what the trial found

    bool operator==(const TrialKey&) const = default;
  };

  [[nodiscard]] TrialKey key_for(const FrameInputs& frame) const;
  /// With the pitch that the kernels draw with, but with the path's memory.
  [[nodiscard]] Situation situation_for(const FrameInputs& frame) const;
  /// With the canvas in place of the path's memory, where that is needed.
  Situation aimed_situation(const FrameInputs& frame);

  void make_trials(const FrameInputs& frame, StageClock& clock, const Say& say);
  Verdict make_trial(const FrameInputs& frame, StageClock& clock);
  void rehearse(const FrameInputs& frame, bool is_new);
  Pass conversion(const FrameInputs& frame, const Situation& situation, const Swaps& swaps);

  const Analysis& analysis_;
  const Module& module_;
  const CheckedModule* checked_;
  cudaStream_t stream_;
  Memory memory_;
  std::optional<Canvas> canvas_;
  std::unique_ptr<Rehearsal> rehearsal_;

  std::optional<TrialKey> tried_;
  Verdict verdict_;
  std::optional<Error> refusal_;  // the trial's, which is not made again for each frame

  std::optional<int> frame_;  // the last that was prepared
  bool repeated_ = false;
  Swaps swaps_;       // at the start of that frame
  Swaps next_swaps_;  // at its end
};

}  // namespace ks::plain
