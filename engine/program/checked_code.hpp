#pragma once

#include <mutex>
#include <tuple>

#include "fault/instrument.hpp"
#include "program/cuda_library.hpp"
#include "program/kernel_options.hpp"
#include "program/program.hpp"
#include "program/reach.hpp"

namespace ks {

/// A user's file once more, with memory checks, and with variables of its own. It runs a frame
/// ahead of the real code, which alone makes the pixels and is timed.
class CheckedCode : Pinned {
 public:
  /// Null where no checks are asked for, or none are needed. Code that cannot be checked gets a
  /// warning, or an error if every frame was to be.
  static std::shared_ptr<CheckedCode> load(const ProgramInfo& info, MemoryChecks when,
                                           const CudaDevice& device);

  CheckedCode(const ProgramInfo& info, MemoryChecks when, Instrumented code,
              const CudaDevice& device);

  [[nodiscard]] const CudaLibrary& library() const { return library_; }
  [[nodiscard]] bool checks_every_frame() const { return when_ == MemoryChecks::every; }

  [[nodiscard]] bool is_due(const FrameInputs& frame) const;
  /// Runs passes of this library, and waits for them. Throws BadAccess at the first bad one,
  /// as one of the frame with that number.
  /// Returns false where a pass was cut short for taking too long, so its results are partial.
  bool run(std::span<Pass> passes, Reach reach, const FrameInputs& frame, int number);
  /// Frames like this one are no longer due.
  void pass(const FrameInputs& frame);

 private:
  /// A check speaks for the frames that agree with it in these.
  struct Key {
    Size size;
    Format format;
    const InputImage* input;
    LaunchShape shape;
    std::vector<std::byte> controls;
    std::tuple<float, float, bool> mouse;

    explicit Key(const FrameInputs& frame);
    bool operator==(const Key&) const = default;
  };

  checks::Finding launch_and_wait(Pass& pass, cudaStream_t stream) const;

  std::string name_;
  std::size_t fingerprint_;
  MemoryChecks when_;
  std::vector<AccessSite> sites_;
  bool has_calls_;
  CudaLibrary library_;
  const void* allow_kernel_;
  checks::State* state_ = nullptr;  // on the device
  std::vector<checks::Range> variables_;
  int reserved_shared_bytes_ = 0;

  mutable std::mutex mutex_;
  DeviceMemory ranges_;
  std::size_t range_capacity_ = 0;
  std::optional<Key> passed_;
  bool is_slow_ = false;
};

}  // namespace ks
