// A program that uses the library: it has a GL context, a framebuffer and a stream of its own.
#pragma once

#include <gmock/gmock.h>

#include <kernelscope/interop.hpp>

#include <optional>
#include <string>
#include <vector>

#include "gpu/cuda_device.hpp"
#include "gpu/egl_context.hpp"
#include "gpu/gl.hpp"
#include "library/kernels.hpp"

namespace ks::test {

using Bytes = std::vector<std::byte>;

/// The pattern as RGBA8, top row first.
inline Bytes expected_pixels(Size size, int blue, bool flipped = false) {
  Bytes bytes;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      for (const int value : {x, flipped ? size.height - 1 - y : y, blue, 255}) {
        bytes.push_back(static_cast<std::byte>(value));
      }
    }
  }
  return bytes;
}

class Caller : public testing::Test {
 protected:
  static constexpr Size size{37, 21};

  void start(bool without_cuda) {
    on_cpu = without_cuda;
    if (!on_cpu) {
      if (const auto reason = why_no_cuda()) GTEST_SKIP() << "needs a GPU: " << *reason;
      stream = make_stream();
    }
    gl.emplace();
    screen_texture_ = make_texture(size, Format::rgba8, "screen");
    screen_ = make_framebuffer(screen_texture_.get(), "screen");
    glBindFramebuffer(GL_FRAMEBUFFER, screen_.get());
    glViewport(0, 0, size.width, size.height);
  }

  /// All that must work on this back end.
  [[nodiscard]] std::vector<std::string> paths() const {
    if (on_cpu) return {"pbo", "draw-pixels", "buffer", "host"};
    return {"pbo", "surface", "array-copy", "draw-pixels", "buffer", "external", "host"};
  }

  [[nodiscard]] Frame::Options options(const std::string& path = "auto") const {
    return {.width = size.width,
            .height = size.height,
            .path = path,
            .stream = stream.get(),
            .on_cpu = on_cpu};
  }

  void paint(Frame& frame, int blue) const {
    const auto scope = frame.acquire();
    if (!on_cpu) return paint_target(scope.target(), blue, stream.get());
    for (int y = 0; y < frame.height(); ++y) {
      for (int x = 0; x < frame.width(); ++x) scope.target().store(x, y, pattern(x, y, blue));
    }
  }

  /// The framebuffer, top row first. It needs the default pack state.
  [[nodiscard]] static Bytes screen() {
    Bytes bytes(size.pixels() * 4);
    for (int y = 0; y < size.height; ++y) {
      glReadPixels(0, size.height - 1 - y, size.width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                   &bytes[std::size_t{4} * size.width * y]);
    }
    return bytes;
  }

  bool on_cpu = true;
  CudaStream stream;
  std::optional<EglContext> gl;

 private:
  GlTexture screen_texture_;
  GlFramebuffer screen_;
};

class CallerOnCpu : public Caller {
  void SetUp() override { start(true); }
};

class CallerOnGpu : public Caller {
  void SetUp() override { start(false); }
};

class CallerOnEach : public Caller, public testing::WithParamInterface<bool> {
  void SetUp() override { start(GetParam()); }
};

#define KS_WITH_AND_WITHOUT_CUDA(suite)              \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Bool(), \
                           [](const auto& each) { return each.param ? "cpu" : "cuda"; })

}  // namespace ks::test
