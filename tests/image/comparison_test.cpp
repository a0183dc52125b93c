#include "image/comparison.hpp"

#include <cfloat>
#include <cmath>
#include <numeric>

#include "support/errors.hpp"
#include "test_images.hpp"

namespace ks::test {

TEST(Comparison, AnImageEqualsItselfWhateverItHolds) {
  const Image image = noise({200, 100}, 4, SampleType::float16);
  const ImageComparison result = compare_images(image, image);
  EXPECT_EQ(result.max_error, 0);
  EXPECT_EQ(result.psnr_db, INFINITY);
  EXPECT_EQ(result.differing_pixels, 0);
}

TEST(Comparison, FindsTheFirstWorstSampleAndCountsPixels) {
  const Image black({300, 200}, 3, SampleType::float32);
  Image marked = black;
  const auto mark = [&](int x, int y, int channel, float value) {
    std::memcpy(marked.row(y) + 4 * (3 * x + channel), &value, 4);
  };
  mark(5, 3, 0, 0.25F);
  mark(7, 150, 0, 0.25F);
  mark(7, 150, 2, -0.5F);
  mark(1, 199, 1, 0.5F);
  const ImageComparison result = compare_images(black, marked, 0.25);
  EXPECT_EQ(result.max_error, 0.5);
  EXPECT_EQ(std::tuple(result.worst_x, result.worst_y, result.worst_channel),
            std::tuple(7, 150, 2));
  EXPECT_EQ(result.differing_pixels, 3);
  EXPECT_EQ(result.pixels_past_tolerance, 2);
  EXPECT_NEAR(result.psnr_db, 54.594, 0.001);  // a mean square of 0.625 / 180000
}

TEST(Comparison, NoToleranceCoversANanOrAnInfinity) {
  const ImageComparison result = compare_images(
      float_image({6, 1}, 1, {NAN, INFINITY, 0.0F, NAN, INFINITY, NAN}),
      float_image({6, 1}, 1, {-NAN, INFINITY, -0.0F, 1, -INFINITY, INFINITY}), 1e300);
  EXPECT_EQ(result.pixels_past_tolerance, 3);
  EXPECT_EQ(result.max_error, INFINITY);
  EXPECT_EQ(result.worst_x, 3);
  EXPECT_EQ(result.psnr_db, -INFINITY);
  EXPECT_EQ(sample_error(FLT_MAX, -FLT_MAX), 2.0 * FLT_MAX);
}

TEST(Comparison, TypesAndChannelCountsCompareAsRgba) {
  const Image grey = byte_image({1, 1}, 1, {51});
  EXPECT_EQ(compare_images(grey, float_image({1, 1}, 4, {0.2F, 0.2F, 0.2F, 1})).max_error, 0);
  EXPECT_EQ(compare_images(grey, word_image({1, 1}, 2, {13107, 65535})).max_error, 0);
  const ImageComparison clear = compare_images(grey, byte_image({1, 1}, 2, {51, 0}));
  EXPECT_EQ(clear.worst_channel, 3);
  EXPECT_NEAR(clear.psnr_db, 6.0206, 0.0001);  // one sample in four is off by 1
}

TEST(Comparison, OneStepIsTheSameErrorAtEveryLevel) {
  std::vector<std::uint8_t> levels(256);
  std::iota(levels.begin(), levels.end(), 0);
  const Image lower = byte_image({255, 1}, 1, {levels.begin(), levels.end() - 1});
  const Image higher = byte_image({255, 1}, 1, {levels.begin() + 1, levels.end()});
  EXPECT_EQ(compare_images(lower, higher, 1.0 / 255).pixels_past_tolerance, 0);
  EXPECT_EQ(compare_images(lower, higher, 0.0039).pixels_past_tolerance, 255);
}

TEST(Comparison, RefusesOtherSizesAndBadTolerances) {
  const Image wide({3, 2}, 1, SampleType::uint8);
  EXPECT_THAT([&] { compare_images(wide, Image({2, 3}, 1, SampleType::uint8)); },
              fails_with("3x2 and 2x3"));
  for (const double tolerance : {-1.0F, NAN, INFINITY}) {
    EXPECT_THAT([&] { compare_images(wide, wide, tolerance); }, is_bad_usage("tolerance"));
  }
}

}  // namespace ks::test
