#include <rapidcheck.h>

#include <cmath>

#include "image/image_file.hpp"
#include "support/errors.hpp"
#include "test_images.hpp"

namespace ks::test {
namespace {

using enum SampleType;

Image any_image(const std::vector<SampleType>& types) {
  const auto between = [](int low, int high) {
    return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
  };
  const Size size{between(1, 40), between(1, 40)};
  const int channels = between(1, 4);
  const SampleType type = types[between(0, static_cast<int>(types.size()) - 1)];
  return noise(size, channels, type, between(1, 1 << 30));
}

bool keeps_every_bit(const std::string& extension, const std::vector<SampleType>& types) {
  return rc::check([&] {
    const Image image = any_image(types);
    RC_ASSERT(read_contents(encoded(image, extension)) == image);
  });
}

}  // namespace

TEST(WriteThenRead, PngKeepsIntegers) {
  EXPECT_TRUE(keeps_every_bit(".png", {uint8, uint16}));
}

TEST(WriteThenRead, ExrKeepsHalvesAndFloats) {
  EXPECT_TRUE(keeps_every_bit(".exr", {float16, float32}));
}

TEST(WriteThenRead, NpyKeepsEveryType) {
  EXPECT_TRUE(keeps_every_bit(".npy", {uint8, uint16, float16, float32}));
}

TEST(WriteThenRead, ExrHoldsIntegersAsFloats) {
  EXPECT_EQ(read_contents(encoded(byte_image({3, 1}, 1, {0, 51, 255}), ".exr")),
            float_image({3, 1}, 1, {0, 0.2F, 1}));
  EXPECT_EQ(read_contents(encoded(word_image({1, 1}, 2, {13107, 65535}), ".exr")),
            float_image({1, 1}, 2, {0.2F, 1}));
}

TEST(WriteThenRead, PngClampsAndRoundsFloatsTo16Bits) {
  const Image floats = float_image(
      {4, 2}, 1, {-1, NAN, -INFINITY, INFINITY, 2, 0.5F, 10.49F / 65535, 10.51F / 65535});
  EXPECT_EQ(read_contents(encoded(floats, ".png")),
            word_image({4, 2}, 1, {0, 0, 0, 65535, 65535, 32768, 10, 11}));
  const Image halves = image_of({2, 1}, 1, float16, bytes_of<std::uint16_t>({0x3400, 0x7e00}));
  EXPECT_EQ(read_contents(encoded(halves, ".png")), word_image({2, 1}, 1, {16384, 0}));
}

TEST(Writing, NpyHasThreeAxesAndAlignedElements) {
  std::string header = "{'descr': '|u1', 'fortran_order': False, 'shape': (1, 2, 1), }";
  header.resize(117, ' ');
  EXPECT_EQ(encoded(byte_image({2, 1}, 1, {'a', 'b'}), ".npy"),
            std::string("\x93NUMPY\1\0\x76\0", 10) + header + "\nab");
  EXPECT_THAT(encoded(noise({2, 3}, 4, float16), ".npy"),
              testing::HasSubstr("'<f2', 'fortran_order': False, 'shape': (3, 2, 4)"));
}

TEST(Writing, TheExtensionChoosesTheFormatInAnyCase) {
  EXPECT_THAT(encoded(noise({1, 1}, 1, uint8), ".PnG"), testing::StartsWith("\x89PNG"));
  EXPECT_NO_THROW(require_image_extension("a.b/frame.EXR"));
  for (const char* name : {"frame.jpg", "frame", "a.png/frame", ""}) {
    EXPECT_THAT([&] { require_image_extension(name); }, is_bad_usage(".png, .exr, .npy"));
  }
}

TEST(Writing, AFailureLeavesTheOldFile) {
  const TemporaryFolder folder;
  write_file(folder / "frame.png", "old");
  EXPECT_THAT([&] { write_image(folder / "frame.png", Image({0, 0}, 1, uint8)); },
              fails_with("frame.png"));
  EXPECT_EQ(contents_of(folder / "frame.png"), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

}  // namespace ks::test
