#pragma once

#include <deque>
#include <optional>
#include <string>

#include "interop/path.hpp"

namespace ks {

/// Throws a usage error unless every path can take a frame like this.
void require_valid(const FrameSpec& spec, const GlInfo& gl);

/// A path in use. It keeps the path's steps in order, and bounds the frames in flight.
class FrameTarget : Pinned {
 public:
  /// Throws the reason where the path cannot run here, or with this spec.
  FrameTarget(const PathInfo& info, const Path::Setup& setup);
  ~FrameTarget();

  /// Says that GL has issued its last read of the frame, and then waits until another may start.
  /// write() does both itself; call them only to keep the wait apart from the work.
  void end_frame();
  void wait_for_slot();

  /// The halves of write(), for work that is no function.
  Destination acquire();
  void submit();

  /// One frame: `work(Destination)` writes it, on the context's stream. If that throws, the frame
  /// still goes back to GL.
  template <typename Work>
  void write(Work&& work) {
    const Destination destination = acquire();
    try {
      work(destination);
    } catch (...) {
      if (!device_lost()) submit();
      throw;
    }
    submit();
  }

  /// The last frame written. GL may read it, as often as it likes, until the next one starts.
  [[nodiscard]] const std::optional<GlView>& view() const { return view_; }
  [[nodiscard]] const PathInfo& info() const { return info_; }
  [[nodiscard]] const FrameSpec& spec() const { return setup_.spec; }

 private:
  PathInfo info_;
  Path::Setup setup_;
  std::unique_ptr<Path> path_;
  std::optional<GlView> view_;
  std::deque<GlFence> unfinished_;
};

/// Why the path cannot run here, found by sending a tiny frame through it; nothing where it can.
std::optional<std::string> probe_path(const PathInfo& info, Context& context, StageClock& clock);

}  // namespace ks
