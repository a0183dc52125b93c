// The kernel header's vector functions: their values on the CPU, and that each compiler takes them.
#include <gmock/gmock.h>

#include "compile/compile.hpp"
#include "compile/shared_object.hpp"
#include "compile/toolkit.hpp"
#include "support/kernel_folder.hpp"

namespace ks {
namespace {

constexpr const char* vector_checks = R"(
__device__ bool is(float2 v, float x, float y) { return v.x == x && v.y == y; }
__device__ bool is(float3 v, float x, float y, float z) { return is({v.x, v.y}, x, y) && v.z == z; }
__device__ bool is(float4 v, float x, float y, float z, float w) {
  return is({v.x, v.y, v.z}, x, y, z) && v.w == w;
}
__device__ int first_untrue(float half) {
  [[maybe_unused]] const float2 two{-1.25f, half};
  [[maybe_unused]] const float3 three{-1.25f, half, 4};
  [[maybe_unused]] const float4 four{1, 4, 9, half * half};
  const bool facts[] = {FACTS};
  for (int i = 0; i < int(sizeof facts); ++i) {
    if (!facts[i]) return i;
  }
  return -1;
}
#ifdef __CUDACC__
__global__ void run(int* result, float half) { *result = first_untrue(half); }
#else
extern "C" [[gnu::visibility("default")]] int run(float half) { return first_untrue(half); }
#endif
)";

class VectorMath : public testing::Test {
 protected:
  /// `facts` are expressions between commas. The first must be untrue unless `half` is 0.5.
  void expect_true(const std::string& head, const std::string& facts) {
    std::string text = head + vector_checks;
    text.replace(text.find("FACTS"), 5, facts);
    const Compiled on_cpu = compile_for_cpu({.source = load_source(folder_.write("k.cu", text))});
    on_cpu.require_success();
    const SharedObject library(on_cpu.binary);
    const auto first_untrue = reinterpret_cast<int (*)(float)>(library.symbol("run"));
    EXPECT_EQ(first_untrue(0.5F), -1);
    EXPECT_EQ(first_untrue(0.25F), 0);

    expect_taken_by(Compiler::nvrtc, text);
    if (!find_toolkit_program("nvcc")) GTEST_SKIP() << "nvcc is not installed";
    expect_taken_by(Compiler::nvcc, "#include <stdexcept>\nint main() {}\n" + text);
  }

 private:
  void expect_taken_by(Compiler compiler, const std::string& text) {
    const Compiled compiled =
        compile_for_cuda({.source = load_source(folder_.write("k.cu", text))});
    EXPECT_EQ(compiled.compiler, compiler);
    for (const Diagnostic& each : compiled.diagnostics) ADD_FAILURE() << to_string(each);
    EXPECT_TRUE(compiled.succeeded());
  }

  test::KernelFolder folder_;
};

TEST_F(VectorMath, MeansWhatGlslDoes) {
  expect_true("#include <kernelscope/kernel.cuh>\nusing namespace ks;", R"(
    is(fract(three), 0.75f, 0.5f, 0), is(floor(three), -2, 0, 4), is(ks::floor(two), -2, 0),
    is(ceil(two), -1, 1), is(abs(three), 1.25f, half, 4), is(sqrt(four), 1, 2, 3, half),
    is(sin(two * 0), 0, 0), is(cos(two * 0), 1, 1), is(exp(two * 0), 1, 1),
    is(pow(four, half), 1, 2, 3, half), is(pow(2, float2{1, 3}), 2, 8),
    is(min(three, 1), -1.25f, half, 1), is(max(0, two), 0, half),
    is(ks::max(two, float2{-2, 3}), -1.25f, 3), is(mod(three, 1.5), 0.25f, half, 1),
    mod(-1, 4) == 3, is(step(half, three), 0, 1, 1), is(step(two, float2{0, 0}), 1, 0),
    is(smoothstep(0, 1, three), 0, half, 1),
    is(smoothstep(float2{-2, 0}, float2{-1, 2}, two), 0.84375f, 0.15625f),
    is(mix(float2{0, 2}, float2{4, 4}, two), -5, 3), is(mix(two, {0, 1}, half), -0.625f, 0.75f),
    mix(0, 1, half) == half, mix(half, 1, half) == 0.75f, mix(half, half, half) == half,
    sizeof(mix(0.0, 1.0, half)) == 8, is(clamp(two, 0, 1), 0, half),
    is(clamp(two, float2{-1, -1}, float2{1, 0}), -1, 0),
    is(make_float2(1), 1, 1), is(make_float3(half), half, half, half),
    is(make_float4(2.0), 2, 2, 2, 2), is(make_float2(three), -1.25f, half),
    is(make_float2(four), 1, 4), is(make_float3(four), 1, 4, 9),
    is(make_float3(two, 7), -1.25f, half, 7), is(make_float4(three, 1), -1.25f, half, 4, 1),
    is(make_float4(two, 0, 1), -1.25f, half, 0, 1),
    is(make_float4(two, float2{2, 3}), -1.25f, half, 2, 3),
    floor(half) == 0, sizeof(ks::floor(half)) == 4, ks::abs(-half) == half, abs(-3) == 3,
    min(1, 2) == 1, sqrt(4) == 2)");
}

TEST_F(VectorMath, AFilesOwnWinFromBeforeTheHeaderAndAfterIt) {
  expect_true(R"(
#include <cuda_runtime.h>
#include <math.h>
#define max(a, b) ((a) > (b) ? (a) : (b))
inline __host__ __device__ float3 make_float3(float s) { return make_float3(s, 7, 7); }
inline __host__ __device__ float4 make_float4(float3 a, float w) { return {7, 7, a.z, w}; }
inline __host__ __device__ float2 floor(const float2&) { return {7, 7}; }
#include <kernelscope/kernel.cuh>
using namespace ks;
__device__ float2 abs(float2) { return {7, 7}; }
__device__ float2 min(const float2&, float) { return {7, 7}; }
__device__ float2 fract(float2) { return {7, 7}; }
__device__ float2 mix(float2, float2, float2) { return {7, 7}; }
__device__ float mix(float, float, float) { return 7; }
__device__ float mod(float, float) { return 7; }
__device__ float step(float, float) { return 7; })",
              R"(
    is(make_float3(half), 0.5f, 7, 7), is(make_float3(1), 1, 7, 7), max(half, 1) == 1,
    is(make_float4(three, 1), 7, 7, 4, 1), is(floor(two), 7, 7), is(abs(two), 7, 7),
    is(min(two, 1), 7, 7), is(fract(two), 7, 7), is(mix(two, two, two), 7, 7),
    mix(half, 1., half) == 7, mod(half, 1) == 7, step(0, half) == 7,
    is(floor(three), -2, 0, 4), is(mod(two, 1), 0.75f, half), is(step(0, two), 0, 1))");
}

}  // namespace
}  // namespace ks
