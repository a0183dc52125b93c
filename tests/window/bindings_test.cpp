#include <gmock/gmock.h>

#include "os/files.hpp"
#include "window/driver.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

constexpr const char* two_kernels = R"(
__constant__ float green;
__global__ void count(long* total) { total[blockIdx.x * blockDim.x + threadIdx.x] += 40; }
__global__ void draw(uchar4* out, long* total, int w, int h, float blue) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < w && y < h) out[y * w + x] = make_uchar4(total[y * w + x], green, blue, 255);
})";

// Without a GPU nothing can be drawn, but the panel works from the compiler's output alone.
TEST_F(WindowTest, AFileThatDoesNotBindIsMendedInTheBindingsTab) {
  write_file(sandbox / "two.cu", two_kernels);
  launch({"two.cu", "--size", "16x16", "--paused"});
  const auto wait_for_text = [&](const std::string& landmark, const std::string& part) {
    wait_until(part, [&](const UiState& state) {
      return !state.loading && state.text(landmark).find(part) != std::string::npos;
    });
  };
  const auto enter = [&](const std::string& field, const std::string& text) {
    click("field/" + field);
    type(text);
    press("Return");
  };
  wait_for_text("binding/1.total", "neither the frame nor the input");
  EXPECT_THAT(settle().text("binding/1.out"), HasSubstr("the frame, as rgba8"));
  keep_picture("bindings-unbound");

  enter("1.bind.total", "w*/2");
  wait_for_text("binding/1.total", "column 3");
  click("field/examples of 1.bind.total");
  click("example/buffer");
  wait_for_text("binding/1.total", "the buffer 'total'");
  click("button/Add");
  wait_for_text("field/2.kernel", "draw");
  enter("1.repeat", "3");
  wait_for_text("field/1.repeat", "3");
  EXPECT_EQ(settle().text("field/1.kernel"), "count");
  keep_picture("bindings-passes");

  if (settle().backend != "cuda") return;
  EXPECT_EQ(shown_at(5, 5), (std::array{120, 0, 1}));
}

}  // namespace
}  // namespace ks::test
