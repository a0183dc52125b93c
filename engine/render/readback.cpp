#include "render/readback.hpp"

#include <cstring>

#include "core/error.hpp"

namespace ks {

Image blank_image(const FrameSpec& spec) {
  const FormatInfo& format = format_info(spec.format);
  return {spec.size, format.channels, format.type};
}

Image read_back(const Context& context, const GlView& view) {
  context.finish();
  const FrameSpec& spec = view.spec;
  Image image = blank_image(spec);
  if (view.buffer != 0) {
    image.bytes.resize(spec.bytes());
    glBindBuffer(GL_COPY_READ_BUFFER, view.buffer);
    glGetBufferSubData(GL_COPY_READ_BUFFER, 0, std::ssize(image.bytes), image.bytes.data());
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
    for (int y = 1; y < spec.size.height; ++y) {
      std::memmove(image.row(y), &image.bytes[spec.pitch * y], image.row_bytes());
    }
    image.bytes.resize(image.row_bytes() * spec.size.height);
  } else {
    const GlFormat format = gl_format(spec.format);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glBindTexture(GL_TEXTURE_2D, view.texture);
    glGetTexImage(GL_TEXTURE_2D, 0, format.layout, format.type, image.bytes.data());
    glBindTexture(GL_TEXTURE_2D, 0);
  }
  check_gl("read the frame back");
  return image;
}

Image read_framebuffer(Size size) {
  Image image(size, 4, SampleType::uint8);
  glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, image.bytes.data());
  check_gl("read the framebuffer");
  image.flip_rows();
  return image;
}

Offscreen::Offscreen(Size size) : size_(size) {
  if (const int limit = gl_integer(GL_MAX_TEXTURE_SIZE);
      std::max(size.width, size.height) > limit) {
    fail_usage("cannot draw to {}; OpenGL here takes {} a side", to_string(size), limit);
  }
  texture_ = make_texture(size, Format::rgba8, "offscreen");
  framebuffer_ = make_framebuffer(texture_.get(), "offscreen");
}

void Offscreen::bind() const {
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_.get());
}

}  // namespace ks
