// The device memory behind plain kernels' pointers and handles.
#pragma once

#include <map>

#include "plain/guard.hpp"
#include "program/input_image.hpp"
#include "program/reach.hpp"
#include "program/transfer.hpp"

namespace ks::plain {

cudaChannelFormatDesc texel_format(const Layout& layout);
cudaChannelFormatDesc texel_format(const Binding& texture);
cudaTextureDesc describe_sampling(const Sampling& sampling, const Layout& layout);

/// Linear memory with padding, all zeros at first.
class PaddedMemory {
 public:
  PaddedMemory() = default;
  PaddedMemory(Padding padding, cudaStream_t stream);

  [[nodiscard]] std::byte* start() const {
    return static_cast<std::byte*>(memory_.get()) + padding_.before;
  }
  [[nodiscard]] const Padding& padding() const { return padding_; }
  void add_to(Reach& reach) const { reach.add(memory_.get(), padding_.total()); }

 private:
  Padding padding_;
  DeviceMemory memory_;
};

/// A frame of the program's own, for kernels that cannot draw straight into the path's.
class Canvas {
 public:
  /// All zeros. For a surface, the pitch and the padding give the array's sides.
  Canvas(bool is_surface, const Layout& layout, std::size_t pitch, Padding padding,
         cudaStream_t stream);

  /// Points the target here.
  void aim(Target& target) const;
  [[nodiscard]] bool has_shape(const Layout& layout, std::size_t pitch, Padding padding) const;
  void add_to(Reach& reach) const;

  /// Both take the padding too.
  void write(std::span<const std::byte> bytes);
  [[nodiscard]] std::vector<std::byte> read() const;

 private:
  const Layout* layout_;
  std::size_t pitch_;
  Padding padding_;
  cudaStream_t stream_;
  PaddedMemory linear_;
  CudaArray array_;
  CudaSurface surface_;
};

/// A program's buffers, lists, files and forms of the input. Each is made at its first use.
class Memory {
 public:
  /// With `lasting`, this is a trial's: its buffers have guard bands, and it borrows from there
  /// what the kernels only read.
  Memory(const Analysis& analysis, cudaStream_t stream, Memory* lasting = nullptr)
      : analysis_(analysis), stream_(stream), lasting_(lasting) {}

  /// This and both arguments must outlive the result.
  Resolver resolver(const Situation& situation, const InputImage* input);

  const PaddedMemory& buffer(const std::string& name, const Situation& situation);
  const PaddedMemory& pixels(const Image& image, const Layout& layout, Size size);

  /// For kernels that filter the frame in place; it does nothing for others.
  void copy_input_to_frame(const InputImage* input, const Situation& situation);

  /// All that has been made so far, borrowed memory too.
  void add_to(Reach& reach) const;

  /// Throws where a guard band was written.
  void check_guards() const;

 private:
  struct Texture {
    CudaArray array;
    CudaTexture object;
  };

  std::uint64_t resolve(const Binding& binding, const std::string& name, const Situation& situation,
                        const InputImage* input);
  const PaddedMemory& data(const Binding& binding, Size size);
  cudaTextureObject_t texture(const Binding& binding, const Image& image);

  const Analysis& analysis_;
  cudaStream_t stream_;
  Memory* lasting_;
  std::map<std::string, PaddedMemory> buffers_;
  std::map<std::string, std::size_t> guard_starts_;  // in bytes from a buffer's start
  std::map<std::pair<const Layout*, Size>, PaddedMemory> pixels_;
  std::map<const Binding*, PaddedMemory> data_;
  std::map<const Binding*, Texture> textures_;
};

}  // namespace ks::plain
