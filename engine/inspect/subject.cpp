#include "inspect/subject.hpp"

#include <cmath>
#include <vector>

#include "core/embedded.hpp"

namespace ks {

std::span<const EmbeddedFile> inspect_shaders();

bool ValueRange::usable() const {
  return std::isfinite(high - low) && high - low > 1e-30F;
}

Reference::Reference(std::string name, Image image)
    : name_(std::move(name)),
      image_(std::move(image)),
      texture_(make_texture(image_.size, Format::rgba32f, "reference")) {
  const auto [width, height] = image_.size;
  constexpr int band_rows = 64;  // so that there is never a second whole copy in memory
  std::vector<Rgba> band;
  glBindTexture(GL_TEXTURE_2D, texture_.get());
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  for (int top = 0; top < height; top += band_rows) {
    const int rows = std::min(band_rows, height - top);
    band.clear();
    for (int y = top; y < top + rows; ++y) {
      for (int x = 0; x < width; ++x) band.push_back(image_.rgba(x, y));
    }
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, top, width, rows, GL_RGBA, GL_FLOAT, band.data());
  }
  glBindTexture(GL_TEXTURE_2D, 0);
  check_gl("upload the image to compare with");
}

std::string inspect_shader(std::string_view name) {
  return std::string(embedded_file(inspect_shaders(), name));
}

void set_subject_uniforms(GLuint program, const Subject& subject) {
  const auto at = [&](const char* name) { return glGetUniformLocation(program, name); };
  const Format format = subject.view.spec.format;
  const float4 poison = subject.unwritten.value_or(float4{});
  glUniform2f(at("range"), subject.range.low, subject.range.high);
  glUniform1i(at("poisoned"), static_cast<GLint>(subject.unwritten.has_value()));
  glUniform4f(at("poison"), poison.x, poison.y, poison.z, poison.w);
  glUniform1i(at("channel_count"), format_info(format).channels);
  glUniform1i(at("flipped"), static_cast<GLint>(subject.flip_y));
  glUniform1i(at("reference"), 1);
  glActiveTexture(GL_TEXTURE1);
  glBindTexture(GL_TEXTURE_2D, subject.reference != nullptr ? subject.reference->texture() : 0);
  glActiveTexture(GL_TEXTURE0);
}

}  // namespace ks
