// The vulkan path on a card. The guard comes first, and no real kernel runs unless it passes.
#include <gmock/gmock.h>

#include "bench/session.hpp"
#include "image/image_file.hpp"
#include "os/process.hpp"
#include "program/vulkan/guard.hpp"
#include "render/verify.hpp"
#include "support/environment.hpp"
#include "support/kernel_folder.hpp"
#include "support/on_machine.hpp"
#include "vulkan/small_arrays.hpp"

namespace ks::test {
namespace {

class VulkanOnGpu : public OnMachine {
 protected:
  void SetUp() override {
    start(BackendChoice::cuda);
    if (IsSkipped()) return;
    if (const auto& why = machine().why_unavailable(find_path("vulkan"))) GTEST_SKIP() << *why;
  }

  void expect_as_on_cuda(Settings settings, int frames) {
    SCOPED_TRACE(settings.kernel);
    settings.size = Size{203, 97};
    settings.path = "buffer";
    const Image expected = render(settings, frames);
    settings.path = "vulkan";
    EXPECT_EQ(render(settings, frames), expected);
  }
};

using VulkanGuard = VulkanOnGpu;

TEST_F(VulkanGuard, Passes) {
  vulkan::Guard guard(machine().context().vulkan_queue(), machine().cuda()->architecture);
  EXPECT_NO_THROW(guard.require());
}

TEST_F(VulkanOnGpu, DrawsWhatCudaDrawsInEveryFormat) {
  for (const FormatInfo& format : all_formats()) expect_as_on_cuda({.format = format.format}, 5);
}

TEST_F(VulkanOnGpu, TablesAndSmallArraysGiveTheSameValues) {
  KernelFolder folder;
  expect_as_on_cuda(
      {.kernel = folder.write("k.cu", small_arrays_kernel), .format = Format::rgba32f}, 1);
}

TEST_F(VulkanOnGpu, RunsTheShippedKernels) {
  for (const char* kernel : {"image", "ripple", "silk", "mandelbrot", "life", "reaction-diffusion",
                             "path-tracer", "fluid", "bloom", "sdf", "volume"}) {
    expect_as_on_cuda({.kernel = kernel}, 5);
  }
}

TEST_F(VulkanOnGpu, RunsAPortedKernelWithAConversion) {
  KernelFolder folder;
  const std::string file = folder.write("k.cu", R"(
    __global__ void ramps(float3* out, int width, int height) {
      const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
      if (x < width && y < height) out[y * width + x] = make_float3(x / 200.0f, y / 100.0f, 0);
    })");
  expect_as_on_cuda({.kernel = file, .format = Format::rgba8}, 2);
}

TEST_F(VulkanOnGpu, ASwitchStartsASimulationAgain) {
  Renderer renderer(machine());
  for (const char* path : {"buffer", "vulkan", "surface"}) {
    renderer.configure(Settings{.kernel = "life", .path = path, .size = Size{64, 64}});
    EXPECT_EQ(renderer.frames(), 0);
    EXPECT_TRUE(verify_pixels(renderer)) << path;
  }
}

TEST_F(VulkanOnGpu, BenchHasItsStagesAndNoHandOver) {
  const Scene scene = load_scene({.path = "vulkan", .size = Size{640, 480}}, machine().cuda());
  BenchSession session(machine(), {.cases = {scene}, .rule = {.frames = 60}});
  while (!session.done()) session.step();
  ASSERT_THAT(session.failures(), testing::IsEmpty());
  const BenchResult& result = session.report().results.at(0);
  EXPECT_TRUE(result.verified);
  for (const Stage stage : {Stage::kernel, Stage::draw, Stage::hand_over, Stage::crossing}) {
    EXPECT_EQ(figures_of(result.figures.stages, stage).gpu_us.median > 0,
              stage == Stage::kernel || stage == Stage::draw)
        << stage_info(stage).name;
  }
}

TEST_F(VulkanOnGpu, TheLibrarysExampleDrawsItsPicture) {
  vulkan::Guard(machine().context().vulkan_queue(), machine().cuda()->architecture).require();
  const TemporaryFolder folder;
  const std::string cubin = folder / "rings.cubin";
  const ProcessResult compiled =
      run_process({"nvcc", "-cubin", fmt::format("-arch=sm_{}", machine().cuda()->architecture),
                   "-o", cubin, source_folder() / "examples/library/vulkan_kernel.cu"});
  ASSERT_TRUE(compiled.succeeded()) << compiled.err;
  const ProcessResult ran =
      run_process({built_program("example_vulkan"), cubin, folder / "rings.pgm"});
  ASSERT_TRUE(ran.succeeded()) << ran.err;
  const Image rings = read_image(folder / "rings.pgm");
  EXPECT_EQ(rings.size, (Size{640, 480}));
  EXPECT_EQ(rings.sample(320, 240, 0), 0);
  EXPECT_FLOAT_EQ(rings.sample(320 + 80, 240, 0), 80.0F * 80 / 32 / 255);
}

}  // namespace
}  // namespace ks::test
