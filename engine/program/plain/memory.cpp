#include "program/plain/memory.hpp"

#include "gpu/cuda_formats.hpp"

namespace ks::plain {
namespace {

std::uint64_t address_of(const PaddedMemory& memory) {
  return reinterpret_cast<std::uintptr_t>(memory.start());
}

}  // namespace

cudaChannelFormatDesc texel_format(const Layout& layout) {
  return channel_format(static_cast<int>(layout.pixel_bytes() / sample_bytes(layout.type)),
                        layout.type);
}

cudaChannelFormatDesc texel_format(const Binding& texture) {
  if (texture.sampling.packed) return {32, 0, 0, 0, cudaChannelFormatKindUnsigned};
  return texel_format(*texture.layout);
}

cudaTextureDesc describe_sampling(const Sampling& sampling, const Layout& layout) {
  constexpr std::array edges{cudaAddressModeClamp, cudaAddressModeWrap, cudaAddressModeMirror,
                             cudaAddressModeBorder};
  const bool holds_integers = layout.type == SampleType::uint8 || layout.type == SampleType::uint16;
  cudaTextureDesc description{};
  description.addressMode[0] = description.addressMode[1] =
      edges.at(static_cast<std::size_t>(sampling.edge));
  description.filterMode = sampling.linear ? cudaFilterModeLinear : cudaFilterModePoint;
  description.normalizedCoords = sampling.normalized ? 1 : 0;
  description.readMode =
      holds_integers && !sampling.integers ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
  return description;
}

PaddedMemory::PaddedMemory(Padding padding, cudaStream_t stream)
    : padding_(padding), memory_(allocate_device(padding.total())) {
  check_cuda(cudaMemsetAsync(memory_.get(), 0, padding.total(), stream), "clear a buffer");
}

Canvas::Canvas(bool is_surface, const Layout& layout, std::size_t pitch, Padding padding,
               cudaStream_t stream)
    : layout_(&layout), pitch_(pitch), padding_(padding), stream_(stream) {
  if (!is_surface) {
    linear_ = PaddedMemory(padding, stream);
    return;
  }
  const Size size{static_cast<int>(pitch / layout.pixel_bytes()),
                  static_cast<int>(padding.total() / pitch)};
  array_ = allocate_array(size, texel_format(layout), cudaArraySurfaceLoadStore);
  surface_ = make_surface(array_.get());
  write(std::vector<std::byte>(padding.total()));
}

void Canvas::aim(Target& target) const {
  target.pixels = array_ ? nullptr : linear_.start();
  target.surface = surface_.get();
  target.pitch = static_cast<unsigned>(pitch_);
}

bool Canvas::has_shape(const Layout& layout, std::size_t pitch, Padding padding) const {
  return layout_ == &layout && pitch_ == pitch && padding_ == padding;
}

void Canvas::add_to(Reach& reach) const {
  linear_.add_to(reach);
  if (!array_) return;
  reach.surface = {surface_.get(), static_cast<std::uint32_t>(pitch_),
                   static_cast<std::uint32_t>(padding_.total() / pitch_)};
}

void Canvas::write(std::span<const std::byte> bytes) {
  if (!array_) return upload(linear_.start() - padding_.before, bytes, stream_);
  check_cuda(cudaMemcpy2DToArrayAsync(array_.get(), 0, 0, bytes.data(), pitch_, pitch_,
                                      bytes.size() / pitch_, cudaMemcpyHostToDevice, stream_),
             "fill a surface");
  finish(stream_);
}

std::vector<std::byte> Canvas::read() const {
  if (!array_) return download(linear_.start() - padding_.before, padding_.total(), stream_);
  std::vector<std::byte> bytes(padding_.total());
  finish(stream_);
  check_cuda(cudaMemcpy2DFromArray(bytes.data(), pitch_, array_.get(), 0, 0, pitch_,
                                   bytes.size() / pitch_, cudaMemcpyDeviceToHost),
             "read a surface");
  return bytes;
}

Resolver Memory::resolver(const Situation& situation, const InputImage* input) {
  return [this, &situation, input](const Binding& binding, const std::string& name) {
    return resolve(binding, name, situation, input);
  };
}

std::uint64_t Memory::resolve(const Binding& binding, const std::string& name,
                              const Situation& situation, const InputImage* input) {
  if (binding.kind == Binding::Kind::buffer) return address_of(buffer(name, situation));
  Memory& owner = lasting_ != nullptr && !binding.access.writes ? *lasting_ : *this;
  if (binding.kind == Binding::Kind::data) return address_of(owner.data(binding, situation.size));
  if (binding.is(Field::Kind::texture)) return owner.texture(binding, input->image());
  // A kernel that writes more channels than expected reads them too, so a trial leaves it room.
  const Layout& layout = situation.input_layout(binding);
  Memory& holder = layout.order.size() < 4 ? *this : owner;
  return address_of(
      holder.pixels(input->image(), layout, bound_input_size(analysis_, binding, situation)));
}

const PaddedMemory& Memory::buffer(const std::string& name, const Situation& situation) {
  if (buffers_.contains(name)) return buffers_.at(name);
  Padding padding = buffer_padding(buffer_bytes(analysis_, name, situation),
                                   analysis_.buffers.at(name).element_bytes, situation.size);
  if (lasting_ == nullptr) return buffers_[name] = PaddedMemory(padding, stream_);

  // Room for four channels where one was expected, which only small elements are taken for.
  const std::size_t start = padding.bytes + padding.after;
  const bool small = analysis_.buffers.at(name).element_bytes <= sizeof(double);
  std::vector<std::byte> band((small ? 3 * padding.bytes : 0) + (1 << 20));
  poison(band);
  padding.after += band.size();
  const PaddedMemory& made = buffers_[name] = PaddedMemory(padding, stream_);
  upload(made.start() + start, band, stream_);
  guard_starts_[name] = start;
  return made;
}

void Memory::copy_input_to_frame(const InputImage* input, const Situation& situation) {
  if (!analysis_.frame.from_input) return;
  const std::size_t row = situation.layout->pixel_bytes() * situation.size.width;
  Memory& owner = lasting_ != nullptr ? *lasting_ : *this;
  const PaddedMemory& from = owner.pixels(input->image(), *situation.layout, situation.size);
  check_cuda(cudaMemcpy2DAsync(situation.target.pixels, situation.target.pitch, from.start(), row,
                               row, situation.size.height, cudaMemcpyDeviceToDevice, stream_),
             "copy the input to the frame");
}

void Memory::add_to(Reach& reach) const {
  for (const auto& [name, memory] : buffers_) memory.add_to(reach);
  for (const auto& [form, memory] : pixels_) memory.add_to(reach);
  for (const auto& [binding, memory] : data_) memory.add_to(reach);
  if (lasting_ != nullptr) lasting_->add_to(reach);
}

void Memory::check_guards() const {
  for (const auto& [name, start] : guard_starts_) {
    const PaddedMemory& memory = buffers_.at(name);
    const Padding& padding = memory.padding();
    const std::size_t end = end_of_writes(
        download(memory.start() + start, padding.bytes + padding.after - start, stream_));
    if (end > 0) refuse_buffer_overrun(analysis_, name, padding.bytes, start + end);
  }
}

const PaddedMemory& Memory::pixels(const Image& image, const Layout& layout, Size size) {
  const std::pair key{&layout, size};
  if (pixels_.contains(key)) return pixels_.at(key);
  const std::vector<std::byte> bytes = pack_image(image, layout, size);
  Padding padding = buffer_padding(bytes.size(), layout.pixel_bytes(), size);
  if (lasting_ != nullptr) padding.after += 3 * bytes.size();
  PaddedMemory memory(padding, stream_);
  upload(memory.start(), bytes, stream_);
  return pixels_[key] = std::move(memory);
}

const PaddedMemory& Memory::data(const Binding& binding, Size size) {
  if (data_.contains(&binding)) return data_.at(&binding);
  PaddedMemory memory(
      buffer_padding(binding.data.size(), std::max<std::size_t>(binding.element_bytes, 1), size),
      stream_);
  upload(memory.start(), binding.data, stream_);
  return data_[&binding] = std::move(memory);
}

cudaTextureObject_t Memory::texture(const Binding& binding, const Image& image) {
  Texture& texture = textures_[&binding];
  if (texture.object) return texture.object.get();
  const Layout& layout = *binding.layout;
  const cudaChannelFormatDesc format = texel_format(binding);
  cudaResourceDesc resource{};
  if (binding.sampling.flat) {
    const PaddedMemory& memory = pixels(image, layout, image.size);
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {memory.start(), format, memory.padding().bytes};
  } else {
    const std::vector<std::byte> bytes = pack_image(image, layout, image.size);
    const std::size_t row = layout.pixel_bytes() * image.size.width;
    texture.array = allocate_array(image.size, format, 0);
    check_cuda(cudaMemcpy2DToArrayAsync(texture.array.get(), 0, 0, bytes.data(), row, row,
                                        image.size.height, cudaMemcpyHostToDevice, stream_),
               "copy the input to the GPU");
    finish(stream_);
    resource.resType = cudaResourceTypeArray;
    resource.res.array.array = texture.array.get();
  }
  const cudaTextureDesc sampling = describe_sampling(binding.sampling, layout);
  check_cuda(cudaCreateTextureObject(texture.object.receive(), &resource, &sampling, nullptr),
             fmt::format("create the texture for '{}'", binding.field.name));
  return texture.object.get();
}

}  // namespace ks::plain
