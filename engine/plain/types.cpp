#include "plain/types.hpp"

#include <algorithm>
#include <ranges>

#include "core/error.hpp"
#include "plain/conventions.hpp"
#include "source/text.hpp"

namespace ks::plain {
namespace {

using Kind = Field::Kind;

constexpr std::size_t max_fields = 1024;
constexpr int max_depth = 32;
constexpr int max_steps = 100'000;

Type single(Field field, std::size_t alignment) {
  return {field.spelling, field.bytes, alignment, {field}};
}

Type value_type(const std::string& spelling, ValueType value, std::size_t alignment) {
  return single({.kind = Kind::value, .spelling = spelling, .bytes = value.bytes(), .value = value},
                alignment);
}

/// glm's vectors, whose headers are beyond this reader.
std::optional<ValueType> glm_vector(const std::string& name) {
  static const std::map<std::string, Scalar> stems{{"vec", Scalar::float32},
                                                   {"dvec", Scalar::float64},
                                                   {"ivec", Scalar::int32},
                                                   {"uvec", Scalar::uint32},
                                                   {"u8vec", Scalar::uint8}};
  if (name.empty() || name.back() < '2' || name.back() > '4') return std::nullopt;
  const auto stem = stems.find(name.substr(0, name.size() - 1));
  if (stem == stems.end()) return std::nullopt;
  return ValueType{stem->second, name.back() - '0'};
}

/// The types of CUDA and of the libraries that image kernels commonly use.
std::optional<Type> library_type(const std::string& spelling) {
  static const std::map<std::string, std::string> aliases{
      {"uint", "unsigned"},         {"uchar", "unsigned char"},    {"dim3", "uint3"},
      {"GLuint", "unsigned"},       {"GLubyte", "unsigned char"},  {"GLfloat", "float"},
      {"Npp8u", "unsigned char"},   {"Npp32f", "float"},           {"cuComplex", "float2"},
      {"cuFloatComplex", "float2"}, {"cuDoubleComplex", "double2"}};
  const std::string name = unqualified(spelling);
  const auto handle = [&](Kind kind, std::size_t bytes, std::size_t alignment) {
    return single({.kind = kind, .spelling = spelling, .bytes = bytes}, alignment);
  };
  if (name == "cudaTextureObject_t" || name == "CUtexObject") return handle(Kind::texture, 8, 8);
  if (name == "cudaSurfaceObject_t" || name == "CUsurfObject") return handle(Kind::surface, 8, 8);
  if (spelling == "ks::Target" || spelling == "Target") return handle(Kind::target, 32, 8);
  if (name == "half" || name == "__half") return handle(Kind::half, 2, 2);
  if (const auto vector = glm_vector(name)) {
    return value_type(spelling, *vector, scalar_bytes(vector->scalar));
  }
  if (!aliases.contains(name)) return std::nullopt;
  const ValueType value = *find_value_type(aliases.at(name));
  return value_type(spelling, value, value.alignment());
}

/// "red" and "R" give "r".
std::string channel_name(const std::string& member) {
  const std::string name = plain_name(member);
  if (contains(member, ".")) return member;
  const bool spelled_out = name == "red" || name == "green" || name == "blue" || name == "alpha";
  return spelled_out ? name.substr(0, 1) : name;
}

/// A class such as `struct { float x, y, z; }` or `struct { float e[3]; }` is one vector.
void join_components(Type& type) {
  Field joined = type.fields.front();
  std::string names;
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const Field& field = type.fields[i];
    if ((field.kind != Kind::value && field.kind != Kind::half) || field.kind != joined.kind ||
        field.value != joined.value || !field.choices.empty()) {
      return;
    }
    names += channel_name(field.name);
    if (i == 0 || i >= 4 || !field.initial) continue;
    if (!joined.initial) joined.initial = {1, 1, 1, 1};
    joined.initial->at(i) = field.initial->at(0);
  }
  const std::size_t count = type.fields.size();
  if (count == 1 && joined.value.components == 1) return;
  if (count > 1) {
    if (count > 4 || names.size() != count || joined.value.components != 1) return;
    if (names.find_first_not_of("rgba") == std::string::npos && contains(names, "r") &&
        contains(names, "g")) {
      joined.order = names;
    } else if (!std::string_view("xyzw").starts_with(names)) {
      return;
    }
    joined.value.components = static_cast<int>(count);
    joined.bytes *= count;
  }
  joined.name.clear();
  joined.spelling = type.spelling;
  type.fields = {joined};
}

void append(Type& whole, const Type& part, const std::string& name) {
  const std::size_t offset = round_up(whole.bytes, part.alignment);
  if (whole.fields.size() + part.fields.size() > max_fields) fail("it has too many members");
  for (Field field : part.fields) {
    field.offset += offset;
    field.name.insert(
        0, name.empty() || field.name.empty() || field.name[0] == '[' ? name : name + ".");
    whole.fields.push_back(std::move(field));
  }
  whole.bytes = offset + part.bytes;
  whole.alignment = std::max(whole.alignment, part.alignment);
}

/// Its functions throw the reason why a type cannot be read.
class TypeReader {
 public:
  explicit TypeReader(const Outline& outline) : outline_(outline) {}

  Type declared(const Declarator& declarator, const Substitution& substitution, int depth) {
    Type type = spelled(substitution.apply(declarator.type), depth);
    for (const TokenList& extent : std::views::reverse(declarator.extents)) {
      type = array_of(type, outline_.known.evaluate(substitution.apply(extent)).value);
    }
    Field& first = type.fields.front();
    if (type.fields.size() == 1 && first.kind == Kind::value && !declarator.initialiser.empty()) {
      try {
        first.initial = outline_.known.initial_value(first.value, declarator.initialiser);
      } catch (const Error&) {
        first.initial.reset();  // a default that cannot be read is as good as none
      }
    }
    return type;
  }

 private:
  Type spelled(TokenList tokens, int depth) {
    if (depth > max_depth || ++steps_ > max_steps) fail("it is nested too deeply");
    while (!tokens.empty() && tokens.back() == "const") tokens.pop_back();
    if (!tokens.empty() && tokens.back() == "*") return pointer(tokens, depth);
    std::erase_if(tokens,
                  [](const Token& token) { return token == "const" || token == "constexpr"; });
    const std::string spelling = spell(tokens);
    if (spelling.ends_with('&')) fail("it is a reference");
    const TemplateName name = read_template_name(tokens);
    const std::string key = unqualified(name.name);
    if (const auto known = outline_.known.find_type(spelling)) {
      Type type = value_type(spelling, known->value, known->value.alignment());
      type.fields[0].choices = known->choices;
      return type;
    }
    const auto alias = outline_.aliases.find(key);
    const bool from_glm =
        spelling.starts_with("glm::") ||
        (alias != outline_.aliases.end() &&
         outline_.source.place(alias->second.place).find("/glm/") != std::string::npos);
    if (outline_.records.contains(key) && !from_glm) return record(spelling, name, depth);
    if (alias != outline_.aliases.end() && !from_glm && !name.has_brackets) {
      Type type = declared(alias->second, {}, depth + 1);
      type.spelling = spelling;
      if (type.fields[0].name.empty()) type.fields[0].spelling = spelling;
      return type;
    }
    if (const auto type = library_type(spelling)) return *type;
    fail("the type '{}' is not a number, a vector or a plain struct of this file", spelling);
  }

  Type pointer(TokenList tokens, int depth) {
    Field field{.kind = Kind::pointer, .spelling = spell(tokens), .bytes = sizeof(void*)};
    tokens.pop_back();
    const auto own = std::ranges::find(tokens.rbegin(), tokens.rend(), "*", &Token::text).base();
    field.read_only = std::ranges::find(own, tokens.end(), "const", &Token::text) != tokens.end();
    // Only the size of an address matters in an element, which also ends a list's recursion.
    Type element = unknown_type(spell(tokens), "it is behind two pointers");
    if (!in_element_) {
      in_element_ = true;
      try {
        element = spelled(tokens, depth + 1);
      } catch (const Error& error) {
        element = unknown_type(spell(tokens), error.what());
      }
      in_element_ = false;
    }
    field.element = std::make_shared<Type>(std::move(element));
    return single(field, sizeof(void*));
  }

  static Type array_of(const Type& element, double count) {
    if (count < 1 || count > max_fields) fail("it has an array of {} elements", count);
    Type array{fmt::format("{}[{}]", element.spelling, count)};
    if (element.is_scalar() && element.fields[0].kind == Kind::value && count <= 4) {
      return value_type(array.spelling, {element.fields[0].value.scalar, static_cast<int>(count)},
                        element.alignment);
    }
    for (int i = 0; i < count; ++i) append(array, element, fmt::format("[{}]", i));
    return array;
  }

  Type record(const std::string& spelling, const TemplateName& name, int depth) {
    const Record& record = outline_.records.at(unqualified(name.name));
    const Substitution substitution(record.template_parameters, name.arguments);
    const Tokens head = record.head;
    if (has_outside_brackets(head, {":"})) fail("'{}' has a base class", spelling);
    Type type =
        members(spelling, record.body, has_outside_brackets(head, {"union"}), substitution, depth);
    const auto gnu = std::ranges::find(head, "aligned", &Token::text);  // in an __attribute__
    const std::size_t open =
        gnu != head.end() ? gnu - head.begin() + 1 : find_outside_brackets(head, {"("});
    if (open < head.size() && closing_bracket(head, open) < head.size()) {
      const Tokens alignment = head.subspan(open, closing_bracket(head, open) - open + 1);
      type.alignment =
          std::clamp(outline_.known.evaluate(alignment).value, 1.0 * type.alignment, 4096.0);
    }
    type.bytes = round_up(type.bytes, type.alignment);
    join_components(type);
    return type;
  }

  /// A union is read as the first of its largest members.
  Type members(const std::string& spelling, Tokens body, bool is_union,
               const Substitution& substitution, int depth) {
    if (depth > max_depth) fail("it is nested too deeply");
    Type type{spelling};
    const auto add = [&](const Type& part, const std::string& name) {
      type.alignment = std::max(type.alignment, part.alignment);
      if (is_union && part.bytes <= type.bytes) return;
      if (is_union) type = {spelling, 0, type.alignment};
      append(type, part, name);
    };
    for (const Tokens member : split_members(body)) {
      const bool is_nameless = member.size() > 2 && member[1] == "{" && member.back() == "}" &&
                               (member[0] == "union" || member[0] == "struct");
      if (is_nameless) {
        add(members(spelling, member.subspan(2, member.size() - 3), member[0] == "union",
                    substitution, depth + 1),
            "");
        continue;
      }
      for (const Declarator& each : read_members(spelling, member)) {
        add(declared(each, substitution, depth + 1), each.name);
      }
    }
    if (type.fields.empty()) fail("'{}' has no members", spelling);
    type.bytes = round_up(type.bytes, type.alignment);
    return type;
  }

  static std::vector<Declarator> read_members(const std::string& owner, Tokens member) {
    const Tokens head = member.first(find_outside_brackets(member, {"=", "{"}));
    const auto has = [&](std::initializer_list<std::string_view> words) {
      return has_outside_brackets(head, words);
    };
    if (has({"virtual", "alignas", "__align__"})) {
      fail("'{}' has a virtual function or an aligned member", owner);
    }
    if (head.empty() ||
        has({"(", "static", "using", "typedef", "operator", "friend", "template"})) {
      return {};
    }
    if (head.size() < member.size() && member[head.size()] == "{" &&
        has({"struct", "class", "union", "enum"})) {
      if (member.back() == "}") return {};
      fail("'{}' defines a type and a member of it at once", owner);
    }
    if (has({":"})) fail("'{}' has a bit field", owner);
    return read_declarators(member);
  }

  const Outline& outline_;
  bool in_element_ = false;
  int steps_ = 0;
};

}  // namespace

bool Type::is_scalar() const {
  const Field& first = fields.front();
  return fields.size() == 1 && (first.kind == Kind::value || first.kind == Kind::half) &&
         first.value.components == 1;
}

Type unknown_type(const std::string& spelling, const std::string& why) {
  return single({.spelling = spelling, .why_unknown = why}, 1);
}

Type read_type(const Outline& outline, const Declarator& declarator,
               const Substitution& substitution) {
  Type type;
  try {
    type = TypeReader(outline).declared(declarator, substitution, 0);
  } catch (const Error& error) {
    type = unknown_type(spell(substitution.apply(declarator.type)), error.what());
  }
  Type named{type.spelling};
  append(named, type, declarator.name);
  return named;
}

const Layout* usual_layout(const Type& element) {
  const Field& field = element.fields.front();
  if (element.fields.size() != 1 || (field.kind != Kind::value && field.kind != Kind::half)) {
    return nullptr;
  }
  const int components = field.value.components;
  const Scalar scalar = field.value.scalar;
  std::string_view like = scalar == Scalar::float64 ? "r64f" : "r32f";
  if (field.kind == Kind::half) {
    like = components == 1 ? "rgba16f" : "r16f";
  } else if (scalar == Scalar::uint8 || scalar == Scalar::int8) {
    like = components == 1 ? "rgba8" : "r8";
  } else if (scalar == Scalar::uint16) {
    like = "r16";
  } else if (!is_floating(scalar)) {
    return components == 1 && field.bytes == 4 ? &find_layout("rgba8") : nullptr;
  }
  if (components == 1) return &find_layout(like);
  std::string order = field.order.empty() ? std::string("rgba", components) : field.order;
  if (components == 3 && element.bytes * 3 == field.bytes * 4) order += 'x';
  return with_channels(find_layout(like), order);
}

}  // namespace ks::plain
