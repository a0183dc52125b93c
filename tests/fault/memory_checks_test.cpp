// The memory checks on a GPU.
#include "checked_kernels.hpp"
#include "core/log.hpp"
#include "fault/bad_access.hpp"
#include "support/errors.hpp"
#include "support/kernel_folder.hpp"
#include "support/on_machine.hpp"
#include "support/program.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

class MemoryChecksOnGpu : public OnGpu {
 protected:
  /// Checks of every frame have no time limit, and refuse a kernel that they cannot check. So a bad
  /// one never runs unchecked.
  Settings kernel(const std::string& source, MemoryChecks when = MemoryChecks::every) {
    return {.kernel = folder.write("k.cu", source),
            .kernel_options = {.memory_checks = when},
            .size = Size{101, 37}};
  }

  static std::string pixel_kernel(const std::string& body) {
    return "#include <kernelscope/kernel.cuh>\n"
           "struct Params { int reach = 0; }; __device__ float table[4] = {1, 1, 1, 1};\n"
           "__noinline__ __device__ int reach(const Params& params) { return params.reach; }\n"
           "__device__ float4 shade(ks::Pixel p, const Params& params) {\n" +
           body + "\n}";
  }

  KernelFolder folder;
};

TEST_F(MemoryChecksOnGpu, GoodKernelsPass) {
  for (const CheckedKernel& good : good_kernels) {
    SCOPED_TRACE(good.name);
    EXPECT_NO_THROW(EXPECT_FLOAT_EQ(render(kernel(good.source()), 2).rgba(0, 0)[2], 7 / 255.0F));
  }
}

TEST_F(MemoryChecksOnGpu, BadAccessesAreNamedWithTheirLineAndTheGpuGoesOn) {
  for (const CheckedKernel& bad : bad_kernels) {
    // The first failure ends the test, as the later kernels would fault the GPU.
    ASSERT_THAT([&] { render(kernel(bad.source())); },
                testing::AllOf(fails_with(bad.problem), fails_with("kernel stage (paint)"),
                               fails_with(fmt::format("k.cu:{}: thread", CheckedKernel::line))))
        << bad.name;
  }
  EXPECT_EQ(render({.kernel = "fill", .size = Size{8, 8}}).rgba(7, 7)[0], 1);
}

TEST_F(MemoryChecksOnGpu, APerPixelKernelIsCheckedOnEveryPathAndAgainAfterAChange) {
  const std::string source = pixel_kernel(
      "return p.previous(p.x, p.y) + p.input(p.x, p.y) * table[p.x % 4 + reach(params) + "
      "p.mouse_down];");
  for (const std::string& path : paths()) {
    Settings settings = kernel(source, MemoryChecks::first);
    settings.path = path;
    Renderer renderer(machine());
    renderer.configure(settings);
    for (int i = 0; i < 2; ++i) renderer.render({});
    settings.controls["reach"] = "1";
    renderer.configure(settings);
    EXPECT_THAT([&] { renderer.render({}); }, fails_with("k.cu:5: thread")) << path;
    settings.controls.clear();
    renderer.configure(settings);
    EXPECT_NO_THROW(renderer.render({})) << path;
    EXPECT_THAT([&] { renderer.render({.mouse_down = true}); }, fails_with("outside")) << path;
  }
}

TEST_F(MemoryChecksOnGpu, OnlyTheChosenFramesAreChecked) {
  const std::string late = CheckedKernel{"", "if (frame == 3) v = table[4 + x % 2];"}.source();
  EXPECT_THAT([&] { render(kernel(late), 5); }, fails_with("in frame 3"));
  EXPECT_NO_THROW(render(kernel(late, MemoryChecks::first), 5));
  const std::string early = bad_kernels.front().source();
  EXPECT_THAT([&] { render(kernel(early, MemoryChecks::first)); }, fails_with("outside"));
  EXPECT_NO_THROW(render(kernel(early, MemoryChecks::off)));
}

TEST_F(MemoryChecksOnGpu, TheyLeaveNoTraceInTheKernelsState) {
  const std::string counts =
      CheckedKernel{"", "if (x + y == 0) v = ++table[0] + out[0].z;"}.source();
  const Image unchecked = render(kernel(counts, MemoryChecks::off), 3);
  EXPECT_FLOAT_EQ(unchecked.rgba(0, 0)[2], (8 + 9 + 10) / 255.0F);
  EXPECT_EQ(render(kernel(counts), 3).bytes, unchecked.bytes);
}

TEST_F(MemoryChecksOnGpu, ASlowKernelIsCheckedInPartAndStillDraws) {
  std::string said;
  set_log_listener([&](LogLevel, std::string_view line) { said += line; });
  const std::string waits = R"(long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do { v = ((volatile int*)table)[0]; asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)); }
    while (x + y == 0 && now - start < 600000000);)";
  const Image image =
      render(kernel(CheckedKernel{"", waits.c_str()}.source(), MemoryChecks::first));
  set_log_listener({});
  EXPECT_FLOAT_EQ(image.rgba(0, 0)[2], 7 / 255.0F);
  EXPECT_THAT(said, HasSubstr("too slow to be checked whole"));
}

TEST_F(MemoryChecksOnGpu, CommandsExplainItAndBenchKeepsItsResults) {
  const Sandbox sandbox;
  write_file(sandbox / "my.cu", pixel_kernel("return {table[4 + p.x % 2], 0, 0, 1};"));
  const ProcessResult rendered = sandbox.run({"render", "my.cu", "-o", "out.png"});
  EXPECT_EQ(rendered.exit_code, 1);
  EXPECT_THAT(rendered.err, HasSubstr("my.cu:5: thread"));
  EXPECT_THAT(sandbox.files(), testing::ElementsAre("my.cu"));

  const ProcessResult timed = sandbox.run(
      {"bench", "--kernel", "fill,my.cu", "--path", "host", "--frames", "3", "--json", "-"});
  EXPECT_EQ(timed.exit_code, 1);
  EXPECT_THAT(timed.err, HasSubstr("a read outside its memory"));
  EXPECT_THAT(timed.out, HasSubstr(R"("kernel": "fill")"));
}

}  // namespace
}  // namespace ks::test
