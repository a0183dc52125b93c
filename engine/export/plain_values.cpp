#include "export/plain_values.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "program/plain/memory.hpp"

namespace ks::exported {
namespace {

using plain::Binding;
using plain::Field;
using Kind = Binding::Kind;

constexpr std::size_t max_listed_numbers = 256;

/// CUDA has no vector of bools.
ValueType stored_type(ValueType type) {
  if (type.scalar == Scalar::boolean && type.components > 1) type.scalar = Scalar::uint8;
  return type;
}

template <typename T>
double load(const std::byte* from) {
  T value{};
  std::memcpy(&value, from, sizeof(value));
  return value;
}

/// A short list of floats or ints, as literals. Anything else goes into a file.
std::vector<std::string> list_of(const Binding& binding) {
  if (!binding.field.element || binding.text.starts_with("file")) return {};
  const plain::Type& element = *binding.field.element;
  const Field& number = element.fields.front();
  const Scalar scalar = number.value.scalar;
  const std::size_t bytes = scalar_bytes(scalar);
  if (number.kind != Field::Kind::value || number.bytes != element.bytes ||
      binding.data.size() > bytes * max_listed_numbers ||
      (!is_floating(scalar) && scalar != Scalar::int32)) {
    return {};
  }
  const auto read = scalar == Scalar::int32 ? load<int> : (bytes == 4 ? load<float> : load<double>);
  std::vector<std::string> numbers;
  for (std::size_t at = 0; at < binding.data.size(); at += bytes) {
    numbers.push_back(literal(read(&binding.data[at]), scalar));
  }
  return numbers;
}

}  // namespace

std::string margins(const plain::Padding& padding) {
  return fmt::format("{{{}, {}}}", padding.before, padding.after);
}

PlainValues::PlainValues(const Scene& scene, const plain::Situation& situation, std::string frame,
                         Drawing& drawing)
    : scene_(scene),
      analysis_(*scene.program->info().analysis),
      situation_(situation),
      frame_(std::move(frame)),
      drawing_(drawing) {
  for (const Control& each : analysis_.schema.controls) {
    controls_[each.offset] = new_name(each.name);
  }
}

std::string PlainValues::new_name(const std::string& wanted) {
  std::string name = identifier(wanted);
  for (int number = 2; !names_.insert(name).second; ++number) {
    name = fmt::format("{}_{}", identifier(wanted), number);
  }
  return name;
}

std::string PlainValues::declare(std::string_view type, const std::string& wanted,
                                 const std::string& value) {
  std::string name = new_name(wanted);
  declarations_ += fmt::format("  static {} {} ={}{};\n", type, name,
                               value.size() + name.size() > 70 ? "\n      " : " ", value);
  return name;
}

std::string PlainValues::declare_controls() const {
  std::string members;
  for (const Control& each : analysis_.schema.controls) {
    const ValueType type = stored_type(each.type());
    members += fmt::format("  {} {} = {};", type_name(type), controls_.at(each.offset),
                           literal(control_value(each, scene_.settings.controls), type));
    for (const Control::Choice& choice : each.choices) {
      members += fmt::format("{} {} is {}", &choice == each.choices.data() ? "  //" : ",",
                             choice.name, choice.value);
    }
    members += '\n';
  }
  return members.empty() ? "" : fmt::format("struct Controls {{\n{}}} controls;\n\n", members);
}

std::string PlainValues::control(const Binding& binding) const {
  return "controls." + controls_.at(binding.control_offset);
}

std::string PlainValues::buffer(const std::string& name) {
  if (buffers_.contains(name)) return buffers_.at(name);
  const std::size_t bytes = plain::buffer_bytes(analysis_, name, situation_);
  const std::size_t element = analysis_.buffers.at(name).element_bytes;
  return buffers_[name] =
             declare("Pointer", "buffer_" + name,
                     fmt::format("allocate({}, {})", bytes,
                                 margins(plain::buffer_padding(bytes, element, situation_.size))));
}

std::string PlainValues::pixels(const plain::Layout& layout, Size size) {
  std::string& name = pixels_[{&layout, size}];
  if (!name.empty()) return name;
  const std::vector<std::byte> bytes = plain::pack_image(scene_.input->image(), layout, size);
  const std::string file = fmt::format("input_{}_{}", layout.name, to_string(size));
  return name = declare(
             "const Pointer", fmt::format("input_{}", layout.name),
             fmt::format("upload({}, {}, {})", drawing_.add_data(file, bytes), bytes.size(),
                         margins(plain::buffer_padding(bytes.size(), layout.pixel_bytes(), size))));
}

std::string PlainValues::texture(const Binding& binding) {
  const Image& image = scene_.input->image();
  const plain::Layout& layout = *binding.layout;
  std::string call;
  if (binding.sampling.flat) {
    call = fmt::format("make_flat_texture({}, {}", pixels(layout, image.size),
                       image.size.pixels() * layout.pixel_bytes());
  } else {
    const std::string file = fmt::format("input_{}_{}", layout.name, to_string(image.size));
    call = fmt::format("make_texture({}, {}, {}",
                       drawing_.add_data(file, plain::pack_image(image, layout, image.size)),
                       image.size.width, image.size.height);
  }
  return declare(
      "const cudaTextureObject_t", "texture_" + binding.field.name,
      fmt::format("{},\n      {})", call,
                  texture_arguments(plain::texel_format(binding),
                                    plain::describe_sampling(binding.sampling, layout))));
}

std::string PlainValues::host_data(const Binding& binding) {
  const std::vector<std::string> numbers = list_of(binding);
  std::string name = new_name((numbers.empty() ? "file_" : "list_") + binding.field.name);
  if (numbers.empty()) {
    declarations_ += fmt::format("  static const void* const {} = {};\n", name,
                                 drawing_.add_data(name, binding.data));
  } else {
    const ValueType type{binding.field.element->fields.front().value.scalar};
    declarations_ += fmt::format("  static const {} {}[{}] = {{{}}};\n", type_name(type), name,
                                 numbers.size(), fmt::join(numbers, ", "));
  }
  return name;
}

std::string PlainValues::handle(const Binding& binding) {
  if (binding.kind == Kind::buffer) return buffer(binding.buffer);
  if (binding.kind == Kind::frame) {
    if (binding.is(Field::Kind::target)) return frame_;
    if (binding.is(Field::Kind::surface)) return frame_ + ".surface";
    return fmt::format("Pointer{{{}.pixels}}", frame_);
  }
  if (binding.kind == Kind::data) {
    const plain::Padding padding = plain::buffer_padding(
        binding.data.size(), std::max<std::size_t>(binding.element_bytes, 1), situation_.size);
    return declare(
        "const Pointer", "data_" + binding.field.name,
        fmt::format("upload({}, {}, {})", host_data(binding), padding.bytes, margins(padding)));
  }
  if (binding.is(Field::Kind::texture)) return texture(binding);
  return pixels(situation_.input_layout(binding),
                plain::bound_input_size(analysis_, binding, situation_));
}

std::string PlainValues::direct_value(const Binding& binding, const Words& variables) {
  const Field& field = binding.field;
  if (field.name.find_first_of(".[") != std::string::npos) return "";
  if (binding.kind == Kind::zero) return binding.is(Field::Kind::pointer) ? "nullptr" : "";
  if (binding.kind == Kind::data && !binding.is(Field::Kind::pointer)) return "";
  if (binding.kind != Kind::formula && binding.kind != Kind::control) return handle(binding);

  if (!binding.is(Field::Kind::value) || find_value_type(field.spelling) != field.value) return "";
  const bool is_vector = field.value.components > 1;
  if (is_vector && field.spelling != type_name(field.value)) return "";
  if (binding.kind == Kind::control) return control(binding);
  std::vector<std::string> parts(binding.formula.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    parts[i] = expression(binding.formula, i, variables);
  }
  return is_vector ? fmt::format("make_{}({})", field.spelling, fmt::join(parts, ", ")) : parts[0];
}

std::string PlainValues::setters(const Binding& binding, std::size_t offset,
                                 const Words& variables) {
  if (binding.kind == Kind::zero) return "";
  if (binding.kind == Kind::data && !binding.is(Field::Kind::pointer)) {
    return fmt::format(".copy({}, {}, {})", offset, host_data(binding), binding.data.size());
  }
  if (binding.kind != Kind::formula && binding.kind != Kind::control) {
    return fmt::format(".set({}, {})", offset, handle(binding));
  }
  const bool is_half = binding.is(Field::Kind::half);
  if (binding.kind == Kind::control && !is_half) {
    return fmt::format(".set({}, {})", offset, control(binding));
  }
  const auto [scalar, components] = binding.field.value;
  std::string calls;
  for (int i = 0; i < components; ++i) {
    std::string value = binding.kind == Kind::formula ? expression(binding.formula, i, variables)
                                                      : control(binding);
    if (binding.kind == Kind::control && components > 1) value += {'.', "xyzw"[i]};
    calls += is_half ? fmt::format(".set({}, ks::detail::to_half({}))", offset + 2 * i, value)
                     : fmt::format(".set<{}>({}, {})", type_name(ValueType{scalar}),
                                   offset + scalar_bytes(scalar) * i, value);
  }
  return calls;
}

std::string PlainValues::argument(const plain::BoundPass& pass, std::size_t index,
                                  const Words& variables) {
  std::vector<const Binding*> fields;
  for (const Binding& binding : pass.bindings) {
    if (binding.argument == index) fields.push_back(&binding);
  }
  const std::string& first = fields.front()->field.name;
  std::string value = fields.size() == 1 ? direct_value(*fields.front(), variables) : "";
  if (value.empty()) {
    value = fmt::format("Packed<{}>()", pass.argument_bytes[index]);
    for (const Binding* binding : fields) {
      const std::string calls = setters(*binding, binding->field.offset, variables);
      if (fields.size() > 1 && !calls.empty()) {
        value += fmt::format("\n    /* {} */ ", binding->field.name);
      }
      value += calls;
    }
  }
  return fmt::format("/* {} */ {}", first.substr(0, first.find_first_of(".[")), value);
}

std::string PlainValues::variable(const Binding& binding) {
  if (binding.kind == Kind::data && binding.data.size() == binding.field.bytes &&
      !binding.is(Field::Kind::pointer)) {
    return fmt::format("{}, {}", host_data(binding), binding.data.size());
  }
  const std::string packed = fmt::format("Packed<{}>()", binding.field.bytes);
  if (binding.kind != Kind::buffer) return packed + setters(binding, 0, {});
  // Swaps change what arguments get, and leave variables as they are.
  return fmt::format("{}.set(0, {})", packed,
                     declare("const Pointer", "unswapped_" + binding.buffer, handle(binding)));
}

}  // namespace ks::exported
