#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plain/layout.hpp"
#include "plain/outline.hpp"

namespace ks::plain {

struct Type;

/// A part of a type that is bound as one: a number, a vector, a pointer or a handle.
struct Field {
  enum class Kind { value, half, pointer, array, texture, surface, target, unknown };

  Kind kind = Kind::unknown;
  std::string name;      // "camera.origin"; empty where it is the whole type
  std::string spelling;  // of its type
  std::size_t offset = 0;
  std::size_t bytes = 0;

  ValueType value;  // for a half, only its components
  std::vector<Control::Choice> choices;
  std::optional<ControlValue> initial;  // the declaration's default
  std::string order;                    // "bgr", for a struct with those members

  std::shared_ptr<const Type> element;  // of a pointer or an array
  bool read_only = false;               // a pointer to const

  std::string why_unknown;
};

/// A type as the flat list of its fields. One that cannot be read is one unknown field.
struct Type {
  std::string spelling;
  std::size_t bytes = 0;  // 0 where it is not known
  std::size_t alignment = 1;
  std::vector<Field> fields;

  [[nodiscard]] bool is_known() const { return fields.front().kind != Field::Kind::unknown; }
  /// A lone number, which may be one channel of a pixel.
  [[nodiscard]] bool is_scalar() const;
};

Type unknown_type(const std::string& spelling, const std::string& why);

/// The declared thing's type, with its name in front of each field's.
Type read_type(const Outline& outline, const Declarator& declarator,
               const Substitution& substitution = {});

/// What a pointer to this type usually holds; null where it is no kind of pixel.
const Layout* usual_layout(const Type& element);

}  // namespace ks::plain
