#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "plain/options.hpp"
#include "plain/types.hpp"
#include "support/errors.hpp"

namespace ks::plain {
namespace {

using testing::ElementsAre;
using Kind = Field::Kind;

Outline outline_of(const std::string& text) {
  return read_outline(preprocess(text, "k.cu"));
}

Type first_argument(const std::string& text) {
  const Outline outline = outline_of(text);
  return read_type(outline, outline.kernels.at(0).arguments.at(0));
}

std::vector<std::string> places(const Type& type) {
  std::vector<std::string> all;
  all.reserve(type.fields.size());
  for (const Field& field : type.fields) {
    all.push_back(fmt::format("{}@{}", field.name, field.offset));
  }
  return all;
}

TEST(Signatures, AreFoundWhereverKernelsAreWritten) {
  const Outline outline = outline_of(R"(
    // __global__ void in_a_comment() {}
    __global__ void only_declared(int);
    extern "C" { __global__ void in_linkage(void) {} }
    #define KERNEL static __global__ void
    namespace a { namespace b { KERNEL __launch_bounds__(256, 2) nested(int n = 3) {} } }
    #if 0
    __global__ void left_out() {}
    #endif
    template <typename T, int N = (2 > 1)> void __global__ generic(Pair<T, int>* p, float) { f<<<1, 1>>>(); }
    int main() { return 0; })");
  std::vector<std::string> found;
  for (const Signature& kernel : outline.kernels) {
    found.push_back(kernel.name);
    for (const Declarator& argument : kernel.arguments) found.back() += " " + argument.name;
  }
  EXPECT_THAT(found, ElementsAre("in_linkage", "a::b::nested n", "generic p arg2"));
  EXPECT_EQ(outline.kernels.back().template_parameters.size(), 2);
}

TEST(Signatures, StructsAreLaidOutAsTheCompilerDoes) {
  const Type type = first_argument(R"(
    typedef struct { float x, y, z; } Point;
    struct __align__(16) Camera {
      Camera() : on(true) {}
      static constexpr int limit = 3;
      bool on;
      Point eye;
     private:
      double zoom = 2.5;
      float4 tint, *palette;
      float m[2][3];
    };
    __global__ void k(const Camera c) {})");
  EXPECT_THAT(places(type), ElementsAre("c.on@0", "c.eye@4", "c.zoom@16", "c.tint@32",
                                        "c.palette@48", "c.m[0]@56", "c.m[1]@68"));
  EXPECT_EQ(type.bytes, 80);
  EXPECT_EQ(type.fields[1].value, (ValueType{Scalar::float32, 3}));
  EXPECT_EQ(type.fields[2].initial->at(0), 2.5);
}

TEST(Signatures, AStructMayHaveItsOwnEnum) {
  const Type type = first_argument(
      "struct S { enum Kind { soft, hard }; Kind kind = hard; float a; };"
      "__global__ void k(S s) {}");
  EXPECT_THAT(places(type), ElementsAre("s.kind@0", "s.a@4"));
  EXPECT_EQ(type.fields[0].choices.at(1).name, "hard");
}

TEST(Signatures, APointersTypeGivesItsLayout) {
  const std::string types = R"(
    struct Bgra { uint8_t b, g, r, a; };
    struct alignas(16) Padded { float x, y, z; };
    template <class T> class Vec { T e[3]; };
    typedef unsigned char Byte;
    struct Named { unsigned char blue, green, red; };
    struct Braced { Braced(float v) : x{v}, y{v}, z{v} {} float x, y, z; };
    struct Either { union { struct { float x, y, z; }; float v[3]; }; };
    union Word { uint8_t first; uchar4 all; };
    struct __attribute__((aligned(16))) Gnu { float x, y, z; };
    struct Line { float a, b; };
    struct Node { Node* next; float value; };)";
  for (const auto& [type, layout] : std::map<std::string, std::string>{
           {"uchar4", "rgba8"},       {"Byte", "rgba8"},     {"unsigned int", "rgba8"},
           {"uchar3", "rgb8"},        {"float", "r32f"},     {"float3", "rgb32f"},
           {"glm::vec4", "rgba32f"},  {"Bgra", "bgra8"},     {"Padded", "rgbx32f"},
           {"Vec<double>", "rgb64f"}, {"__half", "rgba16f"}, {"Named", "bgr8"},
           {"Braced", "rgb32f"},      {"Either", "rgb32f"},  {"Word", "rgba8"},
           {"Gnu", "rgbx32f"},        {"Line", "none"},      {"Node", "none"},
           {"void", "none"},          {"float*", "none"},    {"int2", "none"}}) {
    const Type pointer =
        first_argument(fmt::format("{} __global__ void k({}* p) {{}}", types, type));
    const Layout* found = usual_layout(*pointer.fields.at(0).element);
    EXPECT_EQ(found != nullptr ? found->name : "none", layout) << type;
  }
}

TEST(Signatures, WhatCannotBeReadSaysWhy) {
  for (const auto& [declaration, why] :
       std::map<std::string, std::string>{{"struct S { int a : 3; };", "bit field"},
                                          {"struct S : Base { int a; };", "base class"},
                                          {"struct S { virtual void f(); int a; };", "virtual"},
                                          {"struct S { S s; };", "too deeply"},
                                          {"struct S { int a[99999]; };", "99999 elements"},
                                          {"", "'S' is not a number"}}) {
    EXPECT_THAT(first_argument(declaration + " __global__ void k(S s) {}").fields[0].why_unknown,
                testing::HasSubstr(why));
  }
}

struct Spelling {
  const char* words;
  Kind kind;
  std::size_t bytes;
  bool read_only = false;
};

RC_GTEST_PROP(Signatures, ReadBackHoweverTheyAreSpaced, ()) {
  const std::vector<Spelling> spellings{
      {"int", Kind::value, 4},
      {"const unsigned long long int", Kind::value, 8},
      {"std :: uint16_t const", Kind::value, 2},
      {"float3", Kind::value, 12},
      {"uchar4 * __restrict__", Kind::pointer, 8},
      {"float * const", Kind::pointer, 8},
      {"float const * __restrict__ const", Kind::pointer, 8, true},
      {"const Pair < int , Box < float > > *", Kind::pointer, 8, true},
      {"const cudaTextureObject_t", Kind::texture, 8},
      {"cudaSurfaceObject_t", Kind::surface, 8},
      {"ks :: Target", Kind::target, 32}};
  const auto picks = *rc::gen::container<std::vector<std::size_t>>(
      rc::gen::inRange<std::size_t>(0, spellings.size()));
  std::string words =
      *rc::gen::element<std::string>("__global__ void", "extern \"C\" __global__ void",
                                     "void __global__ __launch_bounds__ ( 64 , 1 )");
  words += " kernel (";
  for (std::size_t i = 0; i < picks.size(); ++i) {
    words += fmt::format("{} {} a{}", i > 0 ? " ," : "", spellings[picks[i]].words, i);
  }
  std::string text;
  for (const char c : words + " ) { }") {
    text += c != ' ' ? std::string(1, c)
                     : *rc::gen::element<std::string>(" ", "\r\n", "\t", " /* ), */ ",
                                                      " // int x,\n", " \\\n");
  }
  const Outline outline = outline_of(text);
  RC_ASSERT(outline.kernels.size() == 1U && outline.kernels[0].arguments.size() == picks.size());
  for (std::size_t i = 0; i < picks.size(); ++i) {
    const Field field = read_type(outline, outline.kernels[0].arguments[i]).fields.at(0);
    const Spelling& expected = spellings[picks[i]];
    RC_ASSERT(field.name == fmt::format("a{}", i));
    RC_ASSERT(field.kind == expected.kind && field.bytes == expected.bytes &&
              field.read_only == expected.read_only);
  }
}

RC_GTEST_PROP(Signatures, SurviveAnyOrderOfTokens, ()) {
  const auto word = rc::gen::element<std::string>(
      "__global__ void k(", "__global__", "template <", "struct S {", "typedef",
      "using S =", "namespace", "S", "S s", "float", "const", "*", "<", ">", ">>", "(", ")", ") {}",
      "[", "]", "{", "}", "};", ",", ";", "=", "::", ":", "3", "__constant__", "alignas",
      "union {");
  for (int round = 0; round < 20; ++round) {
    const Outline outline = outline_of(
        fmt::to_string(fmt::join(*rc::gen::container<std::vector<std::string>>(word), " ")));
    std::vector<Declarator> declared = outline.variables;
    for (const Signature& kernel : outline.kernels) {
      declared.insert(declared.end(), kernel.arguments.begin(), kernel.arguments.end());
    }
    for (const Declarator& declarator : declared) {
      const Type type = read_type(outline, declarator);
      for (const Field& field : type.fields) RC_ASSERT(field.offset + field.bytes <= type.bytes);
    }
  }
}

TEST(Passes, ReadBackWhatTheyWrite) {
  const PassOptions pass = parse_pass(
      " step<float, 2> ;repeat 50; block 32x8; grid w/32, h/8; shared 4*340;"
      "repeat = 3; to=buffer(b, w*h); swap a,b;");
  EXPECT_EQ(to_string(pass),
            "step<float, 2>; repeat 50; block 32x8; grid w/32, h/8; shared 4*340; "
            "repeat=3; to=buffer(b, w*h); swap a b");
  EXPECT_EQ(parse_pass(to_string(pass)), pass);
}

TEST(Passes, AMistakeIsNamed) {
  for (const auto& [text, message] :
       std::map<std::string, std::string>{{"", "starts with its kernel"},
                                          {"k; twice", "cannot have 'twice'"},
                                          {"k; repeat 0", "1 to 10000, not '0'"},
                                          {"k; swap a", "two buffers"},
                                          {"k; a=", "not NAME=VALUE"},
                                          {"k; block 64x64", "not 4096"}}) {
    EXPECT_THAT([&] { parse_pass(text); }, test::is_bad_usage(message));
  }
}

}  // namespace
}  // namespace ks::plain
