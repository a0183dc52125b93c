#include "timing/stages.hpp"

#include <gtest/gtest.h>

#include "timing/statistics.hpp"

namespace ks {
namespace {

FrameTiming frame(double submitted, double kernel_begin, double draw_begin) {
  return {.begin_us = submitted,
          .spans = {{Stage::kernel, Lane::cuda, kernel_begin, kernel_begin + 10, submitted},
                    {Stage::draw, Lane::gl, draw_begin, draw_begin + 5, submitted}}};
}

double hand_over_us(std::vector<FrameTiming> frames, std::size_t index) {
  return FrameTiming{.spans = find_hand_overs(frames[index], frames)}.gpu_us(Stage::hand_over);
}

TEST(HandOver, IsBothGapsBetweenCudaAndGl) {
  EXPECT_EQ(hand_over_us({frame(0, 0, 110), frame(0, 315, 425)}, 1), 200 + 100);
}

TEST(HandOver, LeavesOutTimeWithNothingSubmitted) {
  EXPECT_EQ(hand_over_us({frame(0, 0, 110), frame(16000, 16200, 16310)}, 1), 200 + 100);
}

TEST(HandOver, IsPaidOnceByFramesThatRunTogether) {
  const std::vector frames{frame(0, 0, 120), frame(0, 10, 125), frame(0, 330, 450),
                           frame(0, 340, 455)};
  EXPECT_EQ(hand_over_us(frames, 2), 200 + 100);
  EXPECT_EQ(hand_over_us(frames, 3), 0);
}

TEST(HandOver, DoesNotExistWithoutCuda) {
  const FrameTiming on_cpu{
      .spans = {{Stage::kernel, Lane::cpu, 0, 100}, {Stage::draw, Lane::gl, 200, 210}}};
  EXPECT_EQ(hand_over_us({on_cpu}, 0), 0);
}

TEST(Overlaps, CountForTheWorkThatCutIn) {
  const std::vector<FrameTiming> frames{
      {.spans = {{Stage::upload, Lane::gl, 0, 2200}, {Stage::upload, Lane::cpu, 0, 20}}},
      {.spans = {{Stage::kernel, Lane::cuda, 10, 2010}, {Stage::copy, Lane::cuda, 2100, 2300}}}};
  const FrameTiming first{.spans = without_overlaps(frames[0], frames)};
  EXPECT_EQ(first.gpu_us(Stage::upload), 10 + 90);
  EXPECT_EQ(first.cpu_us(Stage::upload), 20);
  EXPECT_EQ(FrameTiming{.spans = without_overlaps(frames[1], frames)}.gpu_us(Stage::kernel), 2000);
}

TEST(Statistics, PercentilesInterpolate) {
  std::vector<double> samples;
  for (int i = 100; i >= 0; --i) samples.push_back(i);
  const Percentiles found = percentiles(samples);
  EXPECT_EQ(std::tuple(found.median, found.p95, found.p99), std::tuple(50, 95, 99));
  EXPECT_EQ(percentiles({1, 2}).median, 1.5);
  EXPECT_EQ(percentiles({}).median, 0);
}

TEST(Statistics, ASharedHandOverIsSpreadOverItsFrames) {
  std::vector<FrameTiming> frames(9);
  for (const int i : {0, 3, 6}) frames[i].spans = {{Stage::hand_over, Lane::gl, 0, 300}};
  EXPECT_EQ(figures_of(stage_figures(frames, 3), Stage::hand_over).gpu_us.median, 100);
  EXPECT_EQ(stage_figures(frames, 3).size(), 1U);
}

TEST(Statistics, NoiseIgnoresALoneOutlier) {
  EXPECT_DOUBLE_EQ(relative_noise({99, 100, 100, 101, 500}), 0.005);
  EXPECT_DOUBLE_EQ(relative_noise({90, 110}), 0.1);
}

TEST(Statistics, TimesHaveThreeDigits) {
  EXPECT_EQ(format_time(7.414), "7.41 µs");
  EXPECT_EQ(format_time(99.96), "100 µs");
  EXPECT_EQ(format_time(999.7), "1.00 ms");
  EXPECT_EQ(format_time(2.5e7), "25.0 s");
}

}  // namespace
}  // namespace ks
