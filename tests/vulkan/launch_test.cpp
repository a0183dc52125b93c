// What is decided before a launch in Vulkan, and what the driver is then given.
#include <cstring>

#include "compile/compile.hpp"
#include "gpu/vulkan_buffer.hpp"
#include "kernels/vulkan/guard.hpp"
#include "program/catalogue.hpp"
#include "program/vulkan/code.hpp"
#include "ptx/reach.hpp"
#include "ptx/stackless.hpp"
#include "support/errors.hpp"
#include "support/kernel_folder.hpp"
#include "vulkan/small_arrays.hpp"
#include "vulkan/stand_in.hpp"

namespace ks::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using vulkan::GuardArguments;

constexpr int architecture = 89;

class VulkanLaunches : public OnStandInVulkan {
 protected:
  /// Does the work of the guard's kernel.
  void pass_guard() {
    on_launch = [this](const NotedLaunch& launch) {
      if (launch.symbol != "kernelscope_guard") return;
      ASSERT_EQ(launch.arguments.size(), sizeof(GuardArguments));
      const auto given = launch.argument_at<GuardArguments>(0);
      ASSERT_EQ(given.first ^ given.report, given.last);
      const std::array report{launch.grid[0], launch.block[0]};
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      const auto place = queue->locate(reinterpret_cast<const void*>(given.report));
      KS_VK(queue->api(), vkCmdUpdateBuffer)(launch.commands, place.buffer, place.offset,
                                             sizeof report, report.data());
    };
  }

  ProgramInfo describe(const std::string& text) {
    return describe_kernel(folder.write("k.cu", text), {}, architecture);
  }

  std::string why_not(const std::string& before, const std::string& statement) {
    return describe(fmt::format("{}\n__device__ float4 shade(ks::Pixel p) {{ float v = p.x; {}; "
                                "return make_float4(v, 0, 0, 1); }}",
                                before, statement))
        .why_not_in_vulkan;
  }

  KernelFolder folder;
};

TEST_F(VulkanLaunches, ThePtxSaysWhichKernelsFit) {
  EXPECT_EQ(why_not("", "v = sinf(v)"), "");
  EXPECT_THAT(why_not("", R"(printf("%f", v))"), HasSubstr("calls printf"));
  EXPECT_THAT(why_not("__constant__ float gain[4];", "v *= gain[p.y % 4]"),
              HasSubstr("variable 'gain'"));
  EXPECT_THAT(why_not("__device__ int calls;", "atomicAdd(&calls, 1)"),
              HasSubstr("variable 'calls'"));
  EXPECT_THAT(why_not("__device__ float f(int n) { return n < 2 ? 1 : f(n - 1) * f(n - 2) + 1; }",
                      "v = f(p.x)"),
              HasSubstr("is recursive"));
  EXPECT_THAT(why_not("", "if (p.x < 0) __trap()"), HasSubstr("instruction trap"));
  EXPECT_THAT(why_not("", "__syncthreads()"), HasSubstr("waits for its block"));
  EXPECT_EQ(why_not("", "__syncwarp()"), "");
  const auto ported = [&](const char* arguments, const char* statement) {
    return describe(
               fmt::format(
                   "__global__ void k({}, int width) {{ const int x = blockIdx.x * "
                   "blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; {}; }}",
                   arguments, statement))
        .why_not_in_vulkan;
  };
  EXPECT_EQ(ported("float* out", "out[y * width + x] = 1"), "");
  EXPECT_THAT(ported("cudaSurfaceObject_t out", "surf2Dwrite(1.0f, out, 4 * x, y)"),
              HasSubstr("or a surface"));
  EXPECT_THAT(
      ported("float* out, cudaTextureObject_t in", "out[y * width + x] = tex2D<float>(in, x, y)"),
      HasSubstr("a texture"));
  EXPECT_THAT(ported("float* out, double4_32a v", "out[y * width + x] = v.x"),
              HasSubstr("aligned"));
  EXPECT_THAT(find_builtin("downsample")->info().why_not_in_vulkan, HasSubstr("downsample"));
}

TEST_F(VulkanLaunches, NoKernelWithSharedMemoryIsLaunched) {
  for (const char* body :
       {"__shared__ volatile float own[32]; own[p.x % 32] = v; v = own[p.y % 32]",
        "extern __shared__ volatile float more[]; more[p.x % 32] = v; v = more[p.y % 32]",
        R"(asm volatile("ld.shared::cta.f32 %0, [%1];" : "=f"(v) : "r"(p.x)))"}) {
    EXPECT_THAT(why_not("", body), HasSubstr("uses shared memory")) << body;
  }
  const ProgramInfo info = describe(R"(__global__ void k(float* out, int width) {
    extern __shared__ volatile float row[];
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[y * width + x] = row[threadIdx.x];
  })");
  vulkan::Guard guard(*queue, architecture);
  pass_guard();
  EXPECT_THAT([&] { vulkan::Code(info, guard); }, fails_with("uses shared memory"));
  EXPECT_THAT(launches, testing::IsEmpty());
}

TEST_F(VulkanLaunches, OnlyASmallArrayOfWordsThatStaysInItsFunctionFits) {
  const auto with_array = [&](const char* type, int count, const char* value) {
    return why_not(
        "__device__ __noinline__ float at(float* a, int i) { return a[i]; }",
        fmt::format("{0} a[{1}] = {{}}; a[p.x % {1}] = v; const int i = p.y % {1}; v = {2}", type,
                    count, value));
  };
  EXPECT_EQ(with_array("float", 16, "a[i]"), "");
  EXPECT_EQ(with_array("double", 8, "a[i]"), "");
  EXPECT_THAT(with_array("float", 17, "a[i]"), HasSubstr("local array"));
  EXPECT_THAT(with_array("char", 16, "a[i]"), HasSubstr("local array"));
  EXPECT_THAT(with_array("float", 4, "at(a, i)"), HasSubstr("local array"));
}

TEST_F(VulkanLaunches, TheShippedKernelsLoad) {
  vulkan::Guard guard(*queue, architecture);
  pass_guard();
  for (const char* name : {"ripple", "silk", "life", "reaction-diffusion", "fluid", "bloom", "sdf",
                           "volume", "path-tracer"}) {
    EXPECT_NO_THROW(vulkan::Code(describe_kernel(name, {}, architecture), guard)) << name;
  }
}

TEST_F(VulkanLaunches, CodeGetsTheRegistersThatItNeedsToHaveNoStack) {
  vulkan::Guard guard(*queue, architecture);
  pass_guard();
  const std::string file = folder.write("k.cu", small_arrays_kernel);
  EXPECT_NO_THROW(vulkan::Code(describe_kernel(file, {}, architecture), guard));
}

TEST_F(VulkanLaunches, StacklessCodeHasNoStackAndNoVariables) {
  for (const int card : {75, 89, 120}) {
    SCOPED_TRACE(card);
    const ProgramInfo info = describe_kernel(folder.write("k.cu", small_arrays_kernel), {}, card);
    ASSERT_EQ(info.why_not_in_vulkan, "");
    const std::string symbol = *vulkan::kernels_of(info).begin();
    const PtxModule& before = *info.compiled->module;
    ASSERT_GT(info.compiled->figures_of(symbol).stack_bytes, 0);
    std::map<std::string, std::uint64_t> tables;
    for (const std::string& name : Reach(before, *before.find(symbol)).variables) {
      tables[name] = 0xabcd00000000;
    }
    ASSERT_EQ(tables.size(), 3U);
    // The first bits of 2/pi come last.
    EXPECT_THAT(before.variables.at("__cudart_i2opi_f").contents,
                testing::AllOf(testing::SizeIs(24), testing::EndsWith("\x6e\x83\xf9\xa2")));

    const Compiled after =
        assemble({.source = *info.file, .architecture = card}, make_stackless(before, tables));
    ASSERT_TRUE(after.succeeded()) << after.log;
    EXPECT_GT(after.figures_of(symbol).registers, 0);
    EXPECT_EQ(after.figures_of(symbol).stack_bytes, 0);
    EXPECT_THAT(Reach(*after.module, *after.module->find(symbol)).variables, testing::IsEmpty());
  }
}

TEST_F(VulkanLaunches, ThePathsOwnKernelsNeedNoNvccAndNoStack) {
  for (const auto& [file, kernel] :
       {std::pair{"guard", "kernelscope_guard"}, {"convert", "ks::ported::convert"}}) {
    const Compiled code = vulkan::compile_own(file, kernel, architecture);
    EXPECT_EQ(code.compiler, Compiler::nvrtc) << file;
    const KernelFigures figures = code.figures_of(code.lowered_names.at(0));
    EXPECT_GT(figures.registers, 0) << code.log;
    EXPECT_EQ(figures.stack_bytes, 0) << file;
  }
}

TEST_F(VulkanLaunches, NothingRunsWhereArgumentsDoNotArrive) {
  vulkan::Guard guard(*queue, architecture);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT([&] { vulkan::Code(find_builtin("gradient")->info(), guard); },
                fails_with("could not give a kernel its arguments"));
  }
  EXPECT_EQ(launches.size(), 1U);
}

TEST_F(VulkanLaunches, ArgumentsAreLaidOutAsTheKernelReadsThem) {
  const ProgramInfo info =
      describe(R"(__global__ void k(char c, float* out, short s, float4 v, int width) {
    out[(blockIdx.y * blockDim.y + threadIdx.y) * width + blockIdx.x * blockDim.x + threadIdx.x] = c + s + v.w;
  })");
  vulkan::Guard guard(*queue, architecture);
  pass_guard();
  const vulkan::Code code(info, guard);
  const VulkanBuffer memory(*queue, 1000);
  Value pointer = Value::of(memory.shared() + 24);
  pointer.refer(0, 0);
  std::array passes{Pass{{.name = "k",
                          .symbol = *vulkan::kernels_of(info).begin(),
                          .arguments = {Value::of('a'), pointer, Value::of(short{7}),
                                        Value::of(float4{1, 2, 3, 4}), Value::of(9)},
                          .grid = {3, 2},
                          .block = {16, 8},
                          .shared_bytes = 48 << 10}}};
  code.launch(passes, machine().clock());
  const NotedLaunch& launch = launches.back();
  EXPECT_EQ(launch.symbol, passes[0].symbol);
  EXPECT_THAT(launch.grid, ElementsAre(3, 2, 1));
  EXPECT_THAT(launch.block, ElementsAre(16, 8, 1));
  EXPECT_EQ(launch.shared_bytes, 0U) << "it has no use for any";
  EXPECT_EQ(launch.argument_at<char>(0), 'a');
  EXPECT_EQ(launch.argument_at<VkDeviceAddress>(8), memory.address() + 24);
  EXPECT_EQ(launch.argument_at<short>(16), 7);
  EXPECT_EQ(launch.argument_at<float4>(32).w, 4);
  EXPECT_EQ(launch.argument_at<int>(48), 9);
  EXPECT_EQ(launch.arguments.size(), 52U);

  // The public header's own way to lay them out agrees with the compiler's.
  const std::vector<std::byte> expected = launch.arguments;
  const std::string& cubin = info.compiled->binary;
  VulkanModule module(queue->api().device, KS_VK(queue->api(), vkGetDeviceProcAddr), cubin.data(),
                      cubin.size());
  module.kernel(passes[0].symbol)
      .record(queue->commands(), {}, 'a', memory.address() + 24, short{7}, float4{1, 2, 3, 4}, 9);
  EXPECT_EQ(launches.back().arguments, expected);
  EXPECT_THAT([&] { (void)module.kernel("absent"); }, fails_with("find the kernel 'absent'"));

  const std::size_t launched = launches.size();
  const auto launch_again = [&] { code.launch(passes, machine().clock()); };
  passes[0].block = {64, 32};
  EXPECT_THAT(launch_again, fails_with("64x32 threads"));
  passes[0].block = {16, 8};
  passes[0].arguments[1].bytes = Value::of(memory.shared() + memory.bytes()).bytes;
  EXPECT_THAT(launch_again, fails_with("memory that only CUDA can reach"));
  EXPECT_EQ(launches.size(), launched);
}

TEST_F(VulkanLaunches, ACopyFollowsItsPitches) {
  const VulkanBuffer from(*queue, 6);
  const VulkanBuffer to(*queue, 12);
  std::memcpy(from.shared(), "abcdef", 6);
  std::memset(to.shared(), '.', 12);
  vulkan::copy_box(*queue, {{}, {0, 1, 4}, {2, 3}}, from.shared(), to.shared());
  queue->finish();
  EXPECT_EQ(std::string_view(reinterpret_cast<const char*>(to.shared()), 12), ".ab..cd..ef.");
}

}  // namespace
}  // namespace ks::test
