// The vulkan path without its kernels: the CPU writes the frames.
#include "paths/recipes/vulkan.hpp"

#include "paths/download.hpp"
#include "render/machine.hpp"
#include "support/errors.hpp"
#include "timing/statistics.hpp"
#include "vulkan/stand_in.hpp"

namespace ks::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class VulkanFrames : public OnStandInVulkan {
 protected:
  void open(const FrameSpec& spec) {
    static VulkanFrames* current = nullptr;
    current = this;
    PathInfo info = find_path("vulkan");
    info.make = [](const Path::Setup& setup) -> std::unique_ptr<Path> {
      auto made = std::make_unique<VulkanPath>(setup, *current->queue);
      current->path = made.get();
      return made;
    };
    target.emplace(info, Path::Setup{machine().context(), machine().clock(), spec});
  }

  /// Each pixel is `red` times its column, its row, 1 and 0.
  void write(float red) {
    target->write([&](const Destination& destination) {
      const Target frame = kernel_target(target->spec(), destination);
      for (int y = 0; y < frame.height; ++y) {
        for (int x = 0; x < frame.width; ++x) frame.store(x, y, {red * x / 255, y / 255.0F, 1, 0});
      }
    });
  }

  std::array<int, 4> on_screen(int x, int y) {
    const VulkanBuffer pixel(*queue, 4);
    const VkBufferImageCopy one{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                .imageOffset = {x, y, 0},
                                .imageExtent = {1, 1, 1}};
    queue->barrier();
    KS_VK(queue->api(), vkCmdCopyImageToBuffer)(queue->commands(), path->screen()->image(),
                                                VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                                pixel.handle(), 1, &one);
    queue->finish();
    const auto* bytes = reinterpret_cast<const unsigned char*>(pixel.shared());
    return {bytes[0], bytes[1], bytes[2], bytes[3]};
  }

  std::optional<FrameTarget> target;
  VulkanPath* path = nullptr;
};

TEST_F(VulkanFrames, AreDrawnInEveryFormatAndEitherWayUp) {
  for (const FormatInfo& format : all_formats()) {
    SCOPED_TRACE(format.name);
    open({{10, 6}, format.format, 16 * format.pixel_bytes()});
    write(3);
    target->draw_itself({20, 12}, false);
    const bool is_grey = format.channels == 1;
    EXPECT_THAT(on_screen(19, 2), ElementsAre(27, is_grey ? 27 : 1, is_grey ? 27 : 255, 255));
    target->draw_itself({5, 6}, true);
    EXPECT_THAT(on_screen(0, 0),
                ElementsAre(testing::_, is_grey ? testing::Le(3) : testing::Matcher<int>(5),
                            testing::_, 255));
  }
}

TEST_F(VulkanFrames, NoneIsStaleOnTheScreenOrInOpenGl) {
  open({{8, 4}, Format::rgba8, 32});
  for (int frame = 1; frame < 9; ++frame) {
    write(static_cast<float>(frame));
    target->draw_itself({8, 4}, false);
    EXPECT_EQ(on_screen(7, 0)[0], 7 * frame);
    std::vector<std::byte> in_gl;
    download(machine().context(), *target->view(), in_gl);
    EXPECT_EQ(static_cast<int>(in_gl.at(7 * 4)), 7 * frame);
  }
}

TEST_F(VulkanFrames, AreTimedInVulkanAndCrossOnlyForOpenGl) {
  open({{256, 256}, Format::rgba8, 1024});
  StageClock& clock = machine().clock();
  const auto time_frames = [&](bool are_shown) {
    for (int i = 0; i < 5; ++i) {
      clock.begin_frame();
      write(1);
      target->draw_itself({512, 512}, false);
      EXPECT_TRUE(!are_shown || target->view()->texture != 0);
      target->end_frame();
      clock.end_frame();
    }
    queue->finish();
    return clock.collect();
  };
  const std::vector<FrameTiming> frames = time_frames(false);
  const double now_us = clock.timeline().now_us();
  ASSERT_EQ(frames.size(), 5U);
  for (const FrameTiming& frame : frames) {
    EXPECT_EQ(frame.cpu_us(Stage::crossing) + frame.gpu_us(Stage::hand_over), 0);
    const auto drawn = std::ranges::find(frame.spans, Lane::vulkan, &Span::lane);
    ASSERT_NE(drawn, frame.spans.end());
    EXPECT_EQ(drawn->stage, Stage::draw);
    // The clocks agree to well within this.
    constexpr double slack_us = 100'000;
    EXPECT_GT(drawn->begin_us, frame.begin_us - slack_us);
    EXPECT_LT(drawn->end_us, now_us + slack_us);
  }
  const FrameTiming shown = time_frames(true).at(0);
  EXPECT_GT(shown.cpu_us(Stage::crossing), 0);
  EXPECT_EQ(shown.cpu_us(Stage::upload), 0);
}

TEST_F(VulkanFrames, AnyNumberOfStampsComeInOrder) {
  std::vector<std::shared_ptr<const VulkanStamp>> stamps(200);
  for (auto& stamp : stamps) stamp = queue->stamp();
  EXPECT_FALSE(stamps.back()->cpu_us);
  queue->finish();
  EXPECT_TRUE(std::ranges::all_of(stamps, [](auto& each) { return each->cpu_us.has_value(); }));
  EXPECT_LE(stamps[0]->cpu_us, stamps[63]->cpu_us);
}

TEST_F(VulkanFrames, ADriverWithoutTheExtensionSaysSo) {
  EXPECT_THAT(VulkanDevice::why_no_launches(uuid).value_or(""),
              HasSubstr("lacks VK_NVX_binary_import"));
  EXPECT_THAT(VulkanDevice::why_no_launches({1, 2, 3}).value_or(""), HasSubstr("no Vulkan driver"));
  EXPECT_THAT([&] { render({.path = "vulkan"}); }, fails_with("it needs CUDA"));
}

TEST(VulkanStages, TheWayToOpenGlAndBackIsNoHandOver) {
  const std::array frames{
      FrameTiming{0, 0, {{Stage::kernel, Lane::vulkan, 10, 20}, {Stage::draw, Lane::gl, 300, 310}}},
      FrameTiming{1, 0, {{Stage::kernel, Lane::vulkan, 500, 510}}}};
  for (const FrameTiming& frame : frames) {
    EXPECT_THAT(find_hand_overs(frame, frames),
                ElementsAre(testing::Field(&Span::stage, Stage::crossing)));
  }
}

TEST(VulkanChoice, AutoNeverTakesIt) {
  EXPECT_TRUE(std::ranges::none_of(candidate_paths("auto"), &PathInfo::in_vulkan));
  EXPECT_TRUE(std::ranges::none_of(gl_paths(), &PathInfo::in_vulkan));
  EXPECT_EQ(gl_paths().size() + 1, all_paths().size());
}

TEST(VulkanChoice, ToolsThatSeeOnlyCudaGetAnotherPathWithAPointer) {
  HeadlessMachine machine({BackendChoice::cpu});
  EXPECT_EQ(machine.path_on_cuda("vulkan"), "buffer");
  for (const char* path : {"auto", "pbo"}) EXPECT_EQ(machine.path_on_cuda(path), path);
}

}  // namespace
}  // namespace ks::test
