#pragma once

#include <chrono>
#include <deque>
#include <functional>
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

  /// Calls `check`, which calls run(), unless frames like this one have passed. With `is_final`,
  /// they have once it returns.
  void if_due(const FrameInputs& frame, bool is_final, const std::function<void()>& check);
  /// Runs passes of this library, and waits for them. Throws BadAccess at the first bad one,
  /// as one of the frame with that number.
  /// Returns false where a pass was cut short for taking too long, so its results are partial.
  bool run(std::span<Pass> passes, Reach reach, const FrameInputs& frame, int number);

 private:
  /// A check speaks for the frames that agree with it in these.
  struct Key {
    /// What changes now and then.
    std::tuple<Size, Format, unsigned, bool, const InputImage*, LaunchShape> setup;
    /// What can change with every frame.
    std::tuple<std::vector<std::byte>, float, float, bool> values;

    explicit Key(const FrameInputs& frame);
    bool operator==(const Key&) const = default;
  };

  [[nodiscard]] bool is_due(const Key& key) const;
  void warn_once(std::string_view problem);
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

  std::mutex mutex_;
  DeviceMemory ranges_;
  std::size_t range_capacity_ = 0;
  std::deque<Key> passed_;  // several, as a benchmark's paths take turns
  std::chrono::steady_clock::duration last_run_{};
  bool is_slow_ = false;
  bool warned_ = false;
};

}  // namespace ks
