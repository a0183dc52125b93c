#pragma once

#include <string>
#include <vector>

#include "plain/facts.hpp"
#include "plain/formula.hpp"
#include "plain/types.hpp"

namespace ks::plain {

/// How a texture is read.
struct Sampling {
  enum class Edge { clamp, wrap, mirror, border };

  bool linear = false;
  bool normalized = false;  // coordinates run from 0 to 1
  Edge edge = Edge::clamp;

  // What the kernel's fetches ask for.
  bool integers = false;  // else integers read as 0..1
  bool packed = false;    // a pixel is one 32-bit word
  bool flat = false;      // tex1Dfetch: the rows follow one another
};

/// What one field of an argument or a variable gets.
struct Binding {
  enum class Kind { unbound, formula, control, frame, input, buffer, data, zero, kept };

  Field field;
  std::size_t argument = 0;       // its index in the signature
  Access access;                  // through a pointer or a surface
  std::size_t element_bytes = 0;  // of a pointer or an array; 0 where it is not known

  Kind kind = Kind::unbound;
  std::string text;     // as --bind would say it
  std::string why;      // or why it is unbound
  bool chosen = false;  // by the user

  Formula formula;                 // the value, or a buffer's number of elements
  std::size_t control_offset = 0;  // into the schema's bytes
  std::string buffer;
  std::vector<std::byte> data;
  const Layout* layout = nullptr;  // of the input; null where it follows the frame's
  Sampling sampling;
  bool whole = false;       // the input keeps its own size, whatever the frame's
  bool from_input = false;  // the frame starts as a copy of the input

  [[nodiscard]] bool is(Field::Kind field_kind) const { return field.kind == field_kind; }
};

/// Gives the binding what `text` says: an expression, or one of control, frame, input, buffer,
/// file and zero. A mistake is a usage error, after which the binding is as it was.
void assign(Binding& binding, const std::string& text, const Outline& outline);

/// Examples of what assign() takes for this field.
std::vector<std::string> suggestions(const Binding& binding);

/// Stores a number as C++ would convert it. One that does not fit is a usage error.
void store_component(const Field& field, int component, double number, std::byte* field_start);

}  // namespace ks::plain
