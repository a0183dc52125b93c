#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <map>

#include "library/caller.hpp"
#include "support/errors.hpp"

namespace ks::test {
namespace {

/// Whatever glGet answers for, among all of GL's names: no list here can leave one out.
std::map<GLenum, std::vector<float>> whole_state() {
  std::map<GLenum, std::vector<float>> state;
  std::vector<float> values(4096);
  for (const auto& [first, end] : {std::pair{0x0B00, 0x0E00}, {0x2A00, 0x4008}, {0x8000, 0x9400}}) {
    for (int name = first; name < end; ++name) {
      if (name == GL_TIMESTAMP || (name >= 0x9047 && name <= 0x904B) ||
          (name >= 0x87FB && name <= 0x87FD)) {
        continue;  // the clock, and the free memory
      }
      std::fill_n(values.begin(), 16, 0);
      glGetFloatv(name, values.data());
      if (glGetError() == GL_NO_ERROR) state[name].assign(values.begin(), values.begin() + 16);
    }
  }
  const GLenum active = gl_integer(GL_ACTIVE_TEXTURE);
  glActiveTexture(GL_TEXTURE0);
  for (const GLenum name :
       {GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_BUFFER, GL_SAMPLER_BINDING, GL_TEXTURE_2D}) {
    state[name].push_back(static_cast<float>(gl_integer(name)));
  }
  glActiveTexture(active);
  glGetError();  // the core profile has no switch for GL_TEXTURE_2D
  return state;
}

/// The names whose values differ, as GL's headers spell their numbers.
std::string changes_since(const std::map<GLenum, std::vector<float>>& before) {
  std::string names;
  for (const auto& [name, values] : whole_state()) {
    if (values != before.at(name)) names += fmt::format("0x{:04X} ", name);
  }
  return names;
}

class GlState : public CallerOnEach {
 protected:
  /// All that could spoil a frame, or be lost to one.
  void set_awkward_state() {
    glGenVertexArrays(1, vertices_.receive());
    glGenSamplers(1, sampler_.receive());
    glGenTextures(1, buffer_texture_.receive());
    program_ = make_program("#version 330\nvoid main() { gl_Position = vec4(0); }",
                            "#version 330\nout vec4 c; void main() { c = vec4(1); }", "caller's");
    texture_ = make_texture({2, 2}, Format::rgba8, "caller's");
    buffer_ = make_buffer(16, "caller's");
    glUseProgram(program_.get());
    glBindVertexArray(vertices_.get());
    glBindSampler(0, sampler_.get());
    glBindTexture(GL_TEXTURE_2D, texture_.get());
    glBindTexture(GL_TEXTURE_BUFFER, buffer_texture_.get());
    for (const GLenum target :
         {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_PACK_BUFFER, GL_COPY_READ_BUFFER}) {
      glBindBuffer(target, buffer_.get());
    }
    for (const GLenum name : stores) glPixelStorei(name, 8);
    for (const GLenum feature : {GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_FOG,
                                 GL_COLOR_LOGIC_OP, GL_RASTERIZER_DISCARD, GL_ALPHA_TEST,
                                 GL_TEXTURE_2D, GL_CLIP_DISTANCE0, GL_FRAMEBUFFER_SRGB}) {
      glEnable(feature);
    }
    glActiveTexture(GL_TEXTURE3);
    glBlendFunc(GL_ZERO, GL_ONE);
    glCullFace(GL_FRONT_AND_BACK);
    glLogicOp(GL_INVERT);
    glAlphaFunc(GL_NEVER, 0);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    glPolygonMode(GL_FRONT, GL_LINE);
    glPixelTransferf(GL_RED_SCALE, 0.5F);
    glPixelZoom(2, 2);
    glWindowPos2i(3, 4);
    glViewport(1, 2, 3, 4);
    check_gl("set the state up");
  }

  /// Reads the screen, and puts back what that has to change.
  Bytes screen_now() {
    glPushAttrib(GL_PIXEL_MODE_BIT);
    glPushClientAttrib(GL_CLIENT_PIXEL_STORE_BIT);
    glPixelTransferf(GL_RED_SCALE, 1);
    for (const GLenum name : stores)
      glPixelStorei(name, name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT ? 1 : 0);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    Bytes shown = screen();
    glPopClientAttrib();
    glPopAttrib();
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer_.get());
    return shown;
  }

 private:
  static constexpr std::array stores{
      GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS,
      GL_PACK_ALIGNMENT,   GL_PACK_ROW_LENGTH,   GL_PACK_SKIP_ROWS,   GL_PACK_SKIP_PIXELS};
  GlVertexArray vertices_;
  GlSampler sampler_;
  GlProgram program_;
  GlTexture texture_;
  GlTexture buffer_texture_;
  GlBuffer buffer_;
};
KS_WITH_AND_WITHOUT_CUDA(GlState);

TEST_P(GlState, NeitherSpoilsAFrameNorIsChangedByOne) {
  set_awkward_state();
  const auto before = whole_state();
  ASSERT_GT(before.size(), 400U);
  int blue = 0;
  for (const std::string& path : paths()) {
    const auto expect_unchanged = [&](const char* by) {
      EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}) << path << ", " << by;
      EXPECT_EQ(changes_since(before), "") << path << ", " << by;
    };
    {
      Frame::Options small = options(path);
      small.width = 5;
      Frame frame(small);
      expect_unchanged("making it");
      frame.resize(size.width, size.height);
      frame.set_timed(true);
      paint(frame, ++blue);
      expect_unchanged("resizing and writing");
      frame.draw({0, 0, size.width, size.height});
      expect_unchanged("drawing");
      EXPECT_EQ(screen_now(), expected_pixels(size, blue)) << path;
      EXPECT_EQ(frame.read(), expected_pixels(size, blue)) << path;
      frame.copy_from(expected_pixels(size, 99).data());
      EXPECT_EQ(frame.read(), expected_pixels(size, 99)) << path;
    }
    expect_unchanged("copying, reading and freeing");
  }
  glDisable(GL_FOG);
  EXPECT_EQ(changes_since(before), "0x0B60 ");
}

TEST_P(GlState, AnOldProgramsTexturesDoNotColourDrawPixels) {
  const std::array<GLubyte, 4> black{};
  using Place = std::pair<GLenum, GLenum>;
  int blue = 0;
  for (const auto& [unit, kind] :
       {Place{GL_TEXTURE1, GL_TEXTURE_2D}, {GL_TEXTURE0, GL_TEXTURE_RECTANGLE}}) {
    glActiveTexture(unit);
    glTexParameteri(kind, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(kind, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, black.data());
    glEnable(kind);
    glActiveTexture(GL_TEXTURE2);
    Frame frame(options("draw-pixels"));
    paint(frame, ++blue);
    EXPECT_TRUE(frame.read() == expected_pixels(size, blue)) << kind;
    EXPECT_EQ(gl_integer(GL_ACTIVE_TEXTURE), GL_TEXTURE2);
    glActiveTexture(unit);
    EXPECT_TRUE(glIsEnabled(kind));
    glDisable(kind);
  }
}

TEST_P(GlState, TheCoreProfileServesToo) {
  EGLDisplay display = eglGetCurrentDisplay();
  EGLContext usual = eglGetCurrentContext();
  const std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                      EGL_NONE};
  EGLContext core = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data());
  ASSERT_TRUE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, core));
  {
    const GlTexture texture = make_texture(size, Format::rgba8, "screen");
    const GlFramebuffer framebuffer = make_framebuffer(texture.get(), "screen");
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.get());
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    const auto before = whole_state();
    int blue = 0;
    for (const std::string& path : paths()) {
      if (path == "draw-pixels") continue;
      Frame frame(options(path));
      paint(frame, ++blue);
      frame.draw({0, 0, size.width, size.height});
      EXPECT_EQ(screen(), expected_pixels(size, blue)) << path;
      EXPECT_EQ(glGetError(), GLenum{GL_NO_ERROR}) << path;
    }
    EXPECT_EQ(changes_since(before), "");
    EXPECT_THAT([&] { Frame frame(options("draw-pixels")); }, fails_with("compatibility profile"));
  }
  eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, usual);
  eglDestroyContext(display, core);
}

TEST_P(GlState, AnErrorOfTheCallersIsNotTakenForOurs) {
  glEnable(0xFFFF);
  Frame frame(options());
  paint(frame, 1);
  glEnable(0xFFFF);
  frame.draw();
  paint(frame, 2);
  EXPECT_EQ(glGetError(), GLenum{GL_INVALID_ENUM}) << "a frame's calls leave it for the caller";
}

}  // namespace
}  // namespace ks::test
