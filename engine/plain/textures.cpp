#include "plain/textures.hpp"

#include <fmt/format.h>

namespace ks::plain {
namespace {

/// The T of the first `tex2D<T>(name, ...)` or its like. An empty name stands for any.
std::optional<Type> fetched_in(const TokenList& body, const std::string& name, const Entry& entry,
                               const Outline& outline) {
  for (std::size_t at = 0; at + 1 < body.size(); ++at) {
    if (!body[at].text.starts_with("tex") || body[at + 1] != "<") continue;
    const std::size_t close = closing_angle(body, at + 1);
    if (close + 2 >= body.size() || (!name.empty() && body[close + 2] != name)) continue;
    Type type = read_type(outline, {.type = {body.begin() + at + 2, body.begin() + close}},
                          entry.substitution);
    if (usual_layout(type) != nullptr) return type;
  }
  return std::nullopt;
}

bool is_integer(const Type& type) {
  return type.fields[0].kind == Field::Kind::value && !is_floating(type.fields[0].value.scalar);
}

/// Looks in the kernel first, then in the file's other functions.
std::optional<Type> fetched_type(const Binding& input, const KernelFacts& facts, const Entry& entry,
                                 const Outline& outline) {
  for (const std::string& name : {input.field.name, std::string()}) {
    if (auto type = fetched_in(entry.signature.body, name, entry, outline)) return type;
  }
  for (const auto& [name, body] : outline.functions) {
    auto type = fetched_in(body, "", entry, outline);
    if (type && is_integer(*type) == facts.integer_texture) return type;
  }
  return std::nullopt;
}

}  // namespace

void fit_texture(Binding& input, const KernelFacts& facts, const Entry& entry,
                 const Outline& outline) {
  const std::optional<Type> type = fetched_type(input, facts, entry, outline);
  Sampling& sampling = input.sampling;
  sampling.integers = type ? is_integer(*type) : facts.integer_texture;
  sampling.flat = facts.linear_texture;
  if (input.layout == nullptr) {
    input.layout =
        type ? usual_layout(*type) : &find_layout(sampling.integers ? "rgba8" : "rgba32f");
    if (type && type->bytes < input.layout->pixel_bytes()) {
      input.layout = with_channels(*input.layout, "r");
    }
  }
  const Layout& layout = *input.layout;
  sampling.packed = type && sampling.integers && type->is_scalar() && type->bytes == 4 &&
                    layout.pixel_bytes() == 4;
  const auto refuse = [&](const std::string& why) {
    input.kind = Binding::Kind::unbound;
    input.why = why;
  };
  if (layout.doubles || layout.order.size() == 3) {
    refuse(fmt::format("CUDA has no textures of {}", layout.name));
  } else if (sampling.integers && sampling.linear) {
    refuse("the kernel fetches integers, and CUDA filters only floats");
  } else if (sampling.integers && !sampling.packed &&
             (layout.type == SampleType::float32 || layout.type == SampleType::float16)) {
    refuse(fmt::format("the kernel fetches integers, and {} holds floats", layout.name));
  }
}

}  // namespace ks::plain
