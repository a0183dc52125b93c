#include <gtest/gtest.h>
#include <kernelscope/detail/samples.hpp>

#include <cmath>

namespace ks::detail {

TEST(Samples, EightBitStoresClampAndRoundToNearest) {
  EXPECT_EQ(to_unorm8(-3.0F), 0U);
  EXPECT_EQ(to_unorm8(NAN), 0U);
  EXPECT_EQ(to_unorm8(INFINITY), 255U);
  EXPECT_EQ(to_unorm8(0.5F), 128U);
  for (unsigned level = 0; level < 255; ++level) {
    EXPECT_EQ(to_unorm8((level + 0.499F) / 255), level);
    EXPECT_EQ(to_unorm8((level + 0.501F) / 255), level + 1);
  }
}

TEST(Samples, HalvesHaveTheirDefinedValues) {
  EXPECT_EQ(from_half(0x3c00), 1.0F);
  EXPECT_EQ(from_half(0xc000), -2.0F);
  EXPECT_EQ(from_half(0x7bff), 65504.0F);
  EXPECT_EQ(from_half(0x0001), 0x1p-24F);
  EXPECT_EQ(from_half(0xfc00), -INFINITY);
  EXPECT_TRUE(std::isnan(from_half(to_half(NAN))));
  EXPECT_EQ(to_half(65519.0F), 0x7bff);
  EXPECT_EQ(to_half(65520.0F), 0x7c00);
}

TEST(Samples, EveryHalfRoundTripsAndTiesGoToEven) {
  for (unsigned short bits = 0; bits < 0x7bff; ++bits) {
    const float middle = (from_half(bits) + from_half(bits + 1)) / 2;
    ASSERT_EQ(to_half(from_half(bits)), bits);
    ASSERT_EQ(to_half(-from_half(bits)), bits | 0x8000);
    ASSERT_EQ(to_half(middle), bits + (bits & 1));
    ASSERT_EQ(to_half(std::nextafter(middle, 0.0F)), bits);
  }
}

}  // namespace ks::detail
