#include "compile/pixel_kernel.hpp"

#include "support/errors.hpp"
#include "support/kernel_folder.hpp"

namespace ks {
namespace {

constexpr const char* shade_with_params =
    "__device__ float4 shade(ks::Pixel p, const Params& params) { return {}; }\n";

/// Runs for sm_90, and for the CPU.
class PixelKernelOn : public testing::TestWithParam<std::optional<int>> {
 protected:
  PixelKernel compile(const std::string& text) {
    const auto file = folder.write("2 ré.cu", "#include <kernelscope/kernel.cuh>\n" + text);
    return compile_pixel_kernel(load_source(file), GetParam());
  }

  test::KernelFolder folder;
};

INSTANTIATE_TEST_SUITE_P(BackEnds, PixelKernelOn, testing::Values(90, std::nullopt),
                         [](const auto& run) { return run.param ? "cuda" : "cpu"; });

TEST_P(PixelKernelOn, TheCompilerAgreesOnEveryTypesLayout) {
  std::string members = "enum class E : char { a }; E e; size_t n; int8_t i; const uint u = 1;";
  for (const std::string stem : {"char", "uchar", "short", "ushort", "int", "uint", "long", "ulong",
                                 "longlong", "ulonglong", "float", "double"}) {
    const bool wide = stem.find("long") != std::string::npos || stem == "double";
    for (const char* count : {"1", "2", "3", wide ? "4_16a" : "4"}) {
      members += fmt::format("bool before_{0}{1}; {0}{1} a_{0}{1};", stem, count);
    }
  }
  const PixelKernel kernel = compile("struct Params {" + members + "};" + shade_with_params);
  EXPECT_EQ(kernel.schema.controls.size(), 100U);
  EXPECT_THAT(kernel.compiled.diagnostics, testing::IsEmpty());
}

TEST_P(PixelKernelOn, AMisreadLayoutIsNeverSilent) {
  const std::string packed =
      "#pragma pack(push, 1)\nstruct Params { bool a; float b; };\n#pragma pack(pop)\n";
  EXPECT_THAT([&] { compile(packed + shade_with_params); }, test::fails_with("not laid out"));
  EXPECT_THAT(
      [&] {
        compile("struct S { bool a; }; __device__ float4 shade(ks::Pixel, S) { return {}; }");
      },
      test::fails_with("a struct called Params"));
}

TEST_P(PixelKernelOn, TheFilesMacrosAndPlainHelpersAreHarmless) {
  const PixelKernel kernel = compile(R"(#define top 1
#define min(a, b) ((a) < (b) ? (a) : (b))
namespace own { __device__ float4 shade(int, float3) { return {}; } }
struct Params { float unused; };
const float table[] = {1, 2};
float helper(int i) { return table[min(i, top)]; }
__device__ float4 shade(const ks::Pixel& p) { return {helper(p.x), 0, 0, 1}; })");
  if (!GetParam()) return;
  EXPECT_EQ(kernel.compiled.compiler, Compiler::nvrtc);
  EXPECT_THAT(kernel.compiled.lowered_names.at(0), testing::HasSubstr("k2_r_cu"));
}

TEST_P(PixelKernelOn, MistakesNameTheUsersLine) {
  for (const auto& [text, message] : std::map<std::string, std::string>{
           {"\n__device__ float4 shade(int, int, int) { return {}; }", "ré.cu:3: "},
           {"\n__device__ float shade(ks::Pixel) { return 0; }", "ré.cu:3: write it"},
           {"__device__ float4 shade(ks::Pixel p) {\nif (p.x) {\nreturn {};\n}",
            "ré.cu:2: a '}' is missing"},
           {"\n__device__ float4 shade(ks::Pixel) { return typo; }", "typo"},
           {std::string("struct Params {\nfloat w[2]; };\n") + shade_with_params,
            "ré.cu:3: 'float w[2]'"},
           {std::string("struct Params {\nfloat a = 1 int b; };\n") + shade_with_params,
            "ré.cu:3: expected"},
           {"__device__ float4 shade(int) { return {}; }\n"
            "__device__ float4 shade(ks::Pixel) { return shade(1); }",
            "ré.cu:2: only the kernel itself can be called 'shade'"},
           {"", "ré.cu:1: it has neither"}}) {
    EXPECT_THAT([&] { compile(text); }, test::fails_with(message));
  }
}

TEST(PixelKernel, ARayTracersOwnShadeIsNotOurs) {
  const std::string global = "__global__ void k() {}\n";
  EXPECT_FALSE(is_per_pixel(make_source("k.cu", global + "__device__ float4 shade(Ray r);")));
  EXPECT_TRUE(is_per_pixel(make_source("k.cu", global + "__device__ float4 shade(ks::Pixel p);")));
}

}  // namespace
}  // namespace ks
