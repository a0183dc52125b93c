#pragma once

#include "program/checked_code.hpp"
#include "program/plain/memory.hpp"
#include "program/plain/module.hpp"

namespace ks::plain {

/// A plain file's code with memory checks.
struct CheckedModule {
  std::shared_ptr<CheckedCode> code;
  Module module;
};

/// Runs the checked code in a frame and buffers of its own, so that it leaves no trace in the real
/// ones. They have the same room, so an access that is good here is good there.
class Rehearsal : Pinned {
 public:
  /// With `lasting`, the buffers have a trial's room; see Memory.
  Rehearsal(const Analysis& analysis, const CheckedModule& checked, const Situation& situation,
            Padding padding, cudaStream_t stream, Memory* lasting = nullptr);

  /// The first call makes frame 0 beforehand, for the passes that run once. Throws BadAccess.
  void run(const FrameInputs& frame, Situation situation);

 private:
  bool make_frame(const FrameInputs& frame, const Situation& situation);

  const Analysis& analysis_;
  const CheckedModule& checked_;
  cudaStream_t stream_;
  Canvas canvas_;
  Memory memory_;
  Swaps swaps_;
  bool started_ = false;
};

}  // namespace ks::plain
