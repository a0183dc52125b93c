// What is inspected. Positions here are as shown: row 0 is the top one, after any flip.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "image/image.hpp"
#include "interop/path.hpp"

namespace ks {

using Rgba = std::array<float, 4>;

struct PixelPlace {
  int x = 0;
  int y = 0;
  bool operator==(const PixelPlace&) const = default;
};

/// The values that span black to white. Colour outside it counts as out of range.
struct ValueRange {
  float low = 0;
  float high = 1;

  /// Whether a shader can divide by its length.
  [[nodiscard]] bool usable() const;
  bool operator==(const ValueRange&) const = default;
};

/// What can be wrong with a pixel.
enum class Oddity { nan, infinite, outside, unwritten };
inline constexpr std::size_t oddity_count = 4;

/// An image to compare frames with, in GL's memory as well.
class Reference {
 public:
  Reference(std::string name, Image image);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Image& image() const { return image_; }
  [[nodiscard]] GLuint texture() const { return texture_.get(); }

 private:
  std::string name_;
  Image image_;
  GlTexture texture_;
};

struct Subject {
  GlView view;
  bool flip_y = false;
  ValueRange range;
  std::optional<float4> unwritten;       // what a pixel holds if the kernel has missed it
  const Reference* reference = nullptr;  // of the frame's size
};

/// One of the inspector's files in assets/shaders.
std::string inspect_shader(std::string_view name);

/// Sets what classify.glsl declares, in the program in use. The reference takes texture unit 1.
void set_subject_uniforms(GLuint program, const Subject& subject);

}  // namespace ks
