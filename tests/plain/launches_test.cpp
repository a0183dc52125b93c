#include "plain/launches.hpp"

#include <fmt/ranges.h>

#include <cstring>

#include "analysed.hpp"
#include "plain/own_launch.hpp"

namespace ks::plain {
namespace {

using test::analysed;
using test::find_xy;
using testing::ElementsAre;

Situation at_size(Size size) {
  return {.size = size, .input_size = {1200, 600}, .layout = &find_layout("r32f")};
}

/// A buffer's address is the first letter of its name.
std::uint64_t letter(const Binding& /*binding*/, const std::string& memory) {
  return memory.empty() ? 0 : memory[0];
}

template <typename T>
T value_of(const Launch& launch, std::size_t argument) {
  T value{};
  EXPECT_EQ(launch.arguments.at(argument).size(), sizeof(T));
  std::memcpy(&value, launch.arguments.at(argument).data(), sizeof(T));
  return value;
}

std::string shape(const std::string& index, const PlainOptions& options = {},
                  std::optional<Size> block = {}, const std::string& bounds = "") {
  Situation situation = at_size({100, 40});
  situation.block = block;
  const Analysis analysis = analysed("#define ROWS 8\n__global__ void " + bounds +
                                         " k(float* p) {" + find_xy + "p[" + index + "] = 1; }",
                                     options);
  const Shape found = shape_of(analysis.passes.at(0), situation);
  return fmt::format("{} of {}", fmt::join(found.grid, "x"), to_string(found.block));
}

TEST(Shapes, FollowTheIndicesThatAreRead) {
  EXPECT_EQ(shape("y * 100 + x"), "7x3x1 of 16x16");
  EXPECT_EQ(shape("x"), "16x1x1 of 256x1");
  EXPECT_EQ(shape("blockIdx.y * 100 + blockIdx.x"), "100x40x1 of 1x1");
  EXPECT_EQ(shape("blockIdx.x"), "4000x1x1 of 1x1");
  EXPECT_EQ(shape("blockIdx.y * 100 + x"), "1x40x1 of 256x1");
  EXPECT_EQ(shape("0"), "1x1x1 of 1x1");
  EXPECT_EQ(shape("y * 100 + x", {}, {}, "__launch_bounds__(64)"), "13x5x1 of 8x8");
}

TEST(Shapes, AFixedTileKeepsTheBlockOfItsOwnLaunch) {
  const auto block = [](const std::string& host_code) {
    const std::string text = "#define TILE 8\nvoid run(int n) {" + host_code + "}";
    const auto found = own_block(read_outline(preprocess(text, "k.cu")), "ns::k<3>");
    return found ? to_string(*found) : "none";
  };
  EXPECT_EQ(block("k<3><<<n, 128>>>();"), "128x1");
  EXPECT_EQ(block("k<<<dim3(n, n), dim3(TILE, 2 * TILE), 0, stream>>>();"), "8x16");
  EXPECT_EQ(block("const int side = 32; dim3 b(side, 4, 1), g(n / b.x); k<<<g, b>>>();"), "32x4");
  EXPECT_EQ(block("dim3 b = {4, 2}; other<<<1, 1>>>(); k<<<n, b>>>();"), "4x2");
  EXPECT_EQ(block("dim3 b(4); b.y = n; k<<<n, b>>>();"), "none");
  EXPECT_EQ(block("k<<<1, n>>>();"), "none");
  EXPECT_EQ(block("int side = TILE; dim3 b(side, side); k<<<n, b>>>();"), "8x8");
  EXPECT_EQ(block("dim3 b; b.x = 32; b.y = TILE; k<<<n, b>>>();"), "32x8");
  EXPECT_EQ(block("k<<<n, TILE>>>();"), "8x1");
  EXPECT_EQ(block("int side = 8; if (n) side = 4; k<<<n, side>>>();"), "none");
  EXPECT_EQ(block("int side = 8; side *= n; k<<<n, side>>>();"), "none");

  const Analysis analysis = analysed(
      "__global__ void k(float* p) { p[blockIdx.x * 64 + threadIdx.x] = 1; }"
      "void run() { k<<<9, 64>>>(nullptr); }");
  EXPECT_EQ(analysis.passes.at(0).block, (Size{64, 1}));
}

TEST(Shapes, CanBeChosen) {
  EXPECT_EQ(shape("y * 100 + x", {}, Size{32, 4}), "4x10x1 of 32x4");
  EXPECT_EQ(shape("x", {}, Size{32, 4}), "32x1x1 of 128x1");
  EXPECT_EQ(shape("y * 100 + x", {.grid = "w/block_x/2, h/ROWS"}), "4x5x1 of 16x16");
  EXPECT_THAT([] { shape("x", {.grid = "w-100"}); }, test::is_bad_usage("'w-100' gives 0"));
}

TEST(Launches, CarryEachArgumentsBytes) {
  const Analysis analysis = analysed(
      "__global__ void k(float* p, int stride, short w, double scale, float2 mouse, uchar3 color, "
      "char small) { *p = 1; }",
      {.bindings = {{"scale", "input_w/w"}, {"small", "w"}}});
  const std::vector<std::byte> controls = pack_controls(analysis.schema, {{"color", "7,8,9"}});
  Situation situation = at_size({96, 10});
  situation.controls = controls;
  situation.mouse = {3, 4};
  situation.target = {.pixels = &situation, .pitch = 6400};
  Swaps swaps;
  const Launch launch = plan_launches(analysis, situation, swaps, letter).at(0);
  EXPECT_EQ(value_of<void*>(launch, 0), &situation);
  EXPECT_EQ(value_of<int>(launch, 1), 1600);
  EXPECT_EQ(value_of<short>(launch, 2), 96);
  EXPECT_EQ(value_of<double>(launch, 3), 12.5);
  EXPECT_EQ(value_of<float2>(launch, 4).y, 4);
  EXPECT_EQ(value_of<uchar3>(launch, 5).z, 9);
  situation.size.width = 300;
  EXPECT_THAT([&] { plan_launches(analysis, situation, swaps, letter); },
              test::is_bad_usage("cannot give 'small' the value of 'w': 300 does not fit"));
}

TEST(Launches, RepeatAndSwapFromFrameToFrame) {
  const Analysis analysis = analysed(
      "__global__ void seed(float* p) { *p = 1; } __global__ void edge(float* p) { *p = 2; }"
      "__global__ void step(float* p, float* q) { *q = *p; } __global__ void draw(float* p, "
      "uchar4* out) { out->x = *p; }",
      {.entry = "draw",
       .bindings = {{"p", "buffer(a)"}},
       .passes = {"seed; once", "edge; repeat 3", "step; joined; q=buffer(b); swap a b"}});
  analysis.require_runnable();
  Swaps swaps;
  const auto frame = [&](int number, bool repeated = false) {
    Situation situation = at_size({4, 4});
    situation.frame = number;
    situation.repeated = repeated;
    std::string text;
    for (const Launch& launch : plan_launches(analysis, situation, swaps, letter)) {
      text += fmt::format("{}:{:c} ", analysis.passes[launch.pass].options.entry,
                          value_of<std::uint64_t>(launch, 0));
    }
    return text;
  };
  EXPECT_EQ(frame(0), "seed:a edge:a step:a edge:b step:b edge:a step:a draw:b ");
  EXPECT_EQ(frame(1), "edge:b step:b edge:a step:a edge:b step:b draw:a ");
  EXPECT_EQ(frame(1, true), "draw:a ");
}

TEST(Launches, ListsFillStructsFieldByField) {
  const Analysis analysis = analysed(
      "struct S { char kind; float size; };"
      "__global__ void k(float* p, const S* all) { *p = all[1].size; }",
      {.bindings = {{"all", "1, 0.5, 2, 1/4"}}});
  const std::vector<std::byte>& data = analysis.passes.at(0).bindings.at(1).data;
  ASSERT_EQ(data.size(), 16);
  float size = 0;
  std::memcpy(&size, &data[12], sizeof(size));
  EXPECT_EQ(size, 0.25F);
  EXPECT_EQ(data[8], std::byte{2});
}

TEST(Layouts, TheInputIsPackedCutAndExtended) {
  Image image({2, 1}, 3, SampleType::uint8);
  for (std::size_t i = 0; i < 6; ++i) image.bytes[i] = static_cast<std::byte>(i + 1);
  const auto packed = [&](const char* layout, Size size) {
    std::vector<int> values;
    for (const std::byte b : pack_image(image, find_layout(layout), size)) {
      values.push_back(static_cast<int>(b));
    }
    return values;
  };
  EXPECT_THAT(packed("bgra8", {1, 1}), ElementsAre(3, 2, 1, 255));
  EXPECT_THAT(packed("r8", {3, 2}), ElementsAre(1, 4, 4, 1, 4, 4));
  EXPECT_THAT(packed("r16", {1, 1}), ElementsAre(1, 1));
}

}  // namespace
}  // namespace ks::plain
