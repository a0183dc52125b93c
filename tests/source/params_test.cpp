#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <vector_functions.h>

#include <cmath>
#include <cstring>

#include "source/params_reader.hpp"
#include "support/errors.hpp"

namespace ks {
namespace {

ControlSchema members(const std::string& text) {
  return read_params("struct Params {\n" + text + "\n};", "k.cu");
}

Control member(const std::string& text) {
  return members(text).controls.at(0);
}

// The same words go to the compiler and to the reader.
#define COMPILED_AND_QUOTED(...) __VA_ARGS__ constexpr const char* quoted_source = #__VA_ARGS__;
COMPILED_AND_QUOTED(constexpr float tau = 2 * M_PI; using Color = float4;
                    enum class Filter : unsigned char{area, box = 4, tent}; struct Params {
                      bool linear = true;
                      Color tint = {1, 0.5f};
                      Filter filter = Filter::tent;
                      float3 light = make_float3(7 % 4, -tau, 1e3f);
                      static constexpr int most = 1 << 4;
                      unsigned short low{most}, high = most * 2;
                      [[nodiscard]] float half() const {
                        return light.x / 2;
                      }
                      double2 centre{-0.75, 0.1};
                      uchar4 bytes = uchar4{1, 2, 3, 255};
                      long long big = -5'000'000'000;
                    };)

TEST(Params, GivesTheBytesThatTheCompilerDoes) {
  alignas(Params) std::array<std::byte, sizeof(Params)> expected{};
  const Params params;
  const auto copy = [&](const auto&... field) {
    const auto* base = reinterpret_cast<const std::byte*>(&params);
    (std::memcpy(&expected.at(reinterpret_cast<const std::byte*>(&field) - base), &field,
                 sizeof field),
     ...);
  };
  copy(params.linear, params.tint, params.filter, params.light, params.low, params.high,
       params.centre, params.bytes, params.big);
  EXPECT_THAT(pack_controls(read_params(quoted_source, "k.cu"), {}),
              testing::ElementsAreArray(expected));
}

TEST(Params, ReadsComments) {
  const ControlSchema schema = read_params(R"(
#define MOST 64
struct Params {   // [reset]
  float a = 40;   // [1, 400] [log] Rings across
                  // the image
  int b;
  /// [-1, MOST] Above
  int c;
  float4 d;  /* [color] */
  float2 e;  // [x, y] in pixels
};)",
                                           "k.cu");
  const auto& controls = schema.controls;
  EXPECT_TRUE(schema.reset_on_change);
  EXPECT_EQ(controls.at(0).help, "Rings across the image");
  EXPECT_TRUE(controls.at(0).logarithmic);
  EXPECT_EQ(controls.at(1).help, "");
  EXPECT_EQ(controls.at(2).range.value().high, 64);
  EXPECT_TRUE(controls.at(3).color);
  EXPECT_EQ(controls.at(4).help, "[x, y] in pixels");
  EXPECT_FALSE(members("int a;").reset_on_change);
}

TEST(Params, ReadsTagsAsPeopleWriteThem) {
  EXPECT_EQ(member("float a; // [0.5..10]").range.value().low, 0.5);
  EXPECT_TRUE(member("float3 a; // [Color]").color);
  const Control last = member("float a; // Speed [1, 10] [log]");
  EXPECT_TRUE(last.logarithmic && last.range.value().high == 10);
  EXPECT_EQ(member("float a; // [0, 2] Mostly in [0, 1]").range.value().high, 2);
  EXPECT_FALSE(member("float a; // As in table [5, 3]").range);
}

TEST(Params, ValuesAndRangesMayUseMacros) {
  const ControlSchema schema = read_params(R"(
#define GREY(v) make_float3((v) / 4.f, (v) / 4.f, (v) / 4.f)
#define FIELD(type, name) type name = 2
#define MOST (2 * SOME)
#define SOME 8
struct Params {
  float3 tint = GREY(1);
  FIELD(int, steps);  // [1, MOST]
};)",
                                           "k.cu");
  EXPECT_EQ(schema.controls.at(0).initial, (ControlValue{0.25, 0.25, 0.25}));
  EXPECT_EQ(schema.controls.at(1).range.value().high, 16);
}

TEST(Params, FindsOnlyTheRealStruct) {
  const char* decoys = R"(// struct Params { int a; };
#if 0
struct Params { int b; };
#endif
void f() { struct Params { int c; }; }
struct Params;
)";
  EXPECT_TRUE(read_params(decoys, "k.cu").controls.empty());
  const std::string real = "namespace { typedef struct { int d; } Params; }";
  EXPECT_EQ(read_params(decoys + real, "k.cu").controls.at(0).name, "d");
}

TEST(Params, NamesWhatItCannotRead) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"float w[3];", "k.cu:2: 'float w[3]' in Params cannot be a control: it is an array"},
           {"float* p;", "pointer"},
           {"FIELD(int, a);", "from the macro 'FIELD'"},
           {"int a : 3;", "bit field"},
           {"private: int a;", "must be public"},
           {"Light sun;", "'sun' in Params cannot be a control: 'Light' is not"},
           {"float a = f(2);", "its value 'f(2)' cannot be read: unknown function 'f'"},
           {"float2 a = {1, 2, 3};", "float2 has 2 components"},
           {"alignas(16) float a;", "its own alignment"},
           {"int a; Params() : a(3) {}", "constructor"},
           {"uint64_t a = 0x9E3779B97F4A7C15;", "is not within"},
           {"float a; // [2, 1]", "empty"},
           {"float a; // [1, 2x]", "its range"},
           {"float a; // [0, 1] [log]", "above zero"},
           {"float a; // [color]", "float3"},
           {"#ifdef __CUDA_ARCH__\nint a;\n#endif", "only the compiler can decide"}}) {
    EXPECT_THAT([&] { members(text); }, test::fails_with(message));
  }
}

RC_GTEST_PROP(Params, SpacingAndCommentsChangeNothing, ()) {
  std::string source = *rc::gen::element<std::string>("", "\xEF\xBB\xBF");
  for (const Token& token : lex(quoted_source).tokens) {
    source += token.text + *rc::gen::element<std::string>(" ", "\t", "\r\n", "\n\n", " \\\n",
                                                          " /* }; */", " // int x;\n");
  }
  RC_ASSERT(pack_controls(read_params(source, "k.cu"), {}) ==
            pack_controls(read_params(quoted_source, "k.cu"), {}));
}

RC_GTEST_PROP(Params, DamagedSourceGivesASchemaOrNamesALine, ()) {
  std::vector<Token> tokens = lex(quoted_source).tokens;
  for (int i = *rc::gen::inRange(1, 6); i > 0; --i) {
    tokens.at(*rc::gen::inRange<std::size_t>(0, tokens.size())) = *rc::gen::elementOf(tokens);
  }
  try {
    const ControlSchema schema = read_params(spell(tokens), "k.cu");
    RC_ASSERT(pack_controls(schema, {}).size() == schema.bytes);
  } catch (const Error& error) {
    RC_ASSERT(std::string_view(error.what()).starts_with("k.cu:1: "));
  }
}

TEST(Controls, ParsesStrictly) {
  EXPECT_EQ(parse_control(member("float4 a; // [color]"), "1, 0,+.5"),
            (ControlValue{1, 0, 0.5, 1}));
  EXPECT_EQ(parse_control(member("bool a;"), "on")[0], 1);
  EXPECT_EQ(parse_control(member("enum E { x, y }; E a;"), "y")[0], 1);
  for (const auto& [declaration, text] :
       std::multimap<std::string, std::string>{{"float a;", "1x"},
                                               {"float a;", "nan"},
                                               {"float a;", "1e39"},
                                               {"float a;", ""},
                                               {"float a;", "1,5"},
                                               {"int a;", "1.5"},
                                               {"int a;", "2147483648"},
                                               {"uint8_t a;", "-1"},
                                               {"float4 a;", "1,0,0"},
                                               {"bool a;", "2"},
                                               {"enum E { x }; E a;", "z"}}) {
    EXPECT_THAT([&] { parse_control(member(declaration), text); }, test::is_bad_usage("'a' takes"));
  }
}

RC_GTEST_PROP(Controls, TextKeepsEveryValue, (float x, float y, std::int32_t n)) {
  const Control pair = member("float2 a;");
  RC_ASSERT(parse_control(pair, format_control(pair, {x, y})) == (ControlValue{x, y}));
  const Control whole = member("int a;");
  RC_ASSERT(parse_control(whole, format_control(whole, {1.0 * n}))[0] == n);
}

TEST(Controls, OnlyValidValuesSurviveAReload) {
  const ControlSchema schema = members("int a, b;");
  const ControlTexts texts{{"a", "2"}, {"b", "0.5"}, {"c", "1"}};
  EXPECT_EQ(keep_valid(schema, texts), (ControlTexts{{"a", "2"}}));
  EXPECT_THAT([&] { pack_controls(schema, texts); }, test::is_bad_usage("choose from a, b"));
}

}  // namespace
}  // namespace ks
