#pragma once

#include <memory>

#include "bench/sampler.hpp"

namespace ks {

/// A frame loop as tutorials teach it, drawing the RGBA8 gradient: the default stream, and a wait
/// for the whole device in every frame. It draws with the same shader as Kernelscope's paths.
class TextbookLoop : public FrameLoop {
 public:
  TextbookLoop(Machine& machine, Size size, Size present);

  void frame() final;
  [[nodiscard]] Image read_frame() const { return read_back(machine_.context(), view()); }

 protected:
  virtual void fill_texture() = 0;

  Size size_;
  GlTexture texture_;

 private:
  [[nodiscard]] GlView view() const;

  Machine& machine_;
  Offscreen screen_;
};

/// `technique` is "pbo", "surface", "array-copy" or "host".
std::unique_ptr<TextbookLoop> make_textbook_loop(std::string_view technique, Machine& machine,
                                                 Size size, Size present);

}  // namespace ks
