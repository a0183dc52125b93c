#include "render/frame_history.hpp"

#include <gmock/gmock.h>

namespace ks {

TEST(FrameHistory, AChangeRestartsTheFiguresAndLabelsThePlot) {
  FrameHistory history;
  const auto add = [&](double begin_us, double kernel_us) {
    history.add(
        {.begin_us = begin_us, .spans = {{Stage::kernel, Lane::cuda, 0, kernel_us, 0, "blur"}}});
  };
  add(0, 10);
  add(1000, 30);
  history.start_over("pbo");
  add(2000, 5);
  add(52'000, 7);
  ASSERT_EQ(history.points().size(), 2U);
  EXPECT_EQ(history.points()[0].gpu_us[static_cast<int>(Stage::kernel)], 20);
  EXPECT_EQ(history.points()[1].label, "pbo");
  EXPECT_EQ(history.frame_us().median, 50'000);
  EXPECT_EQ(pass_figures(history.frames()).at(0).gpu_us.median, 6);
}

TEST(WhatDominates, LeavesOutTheWorkbenchsOwnStages) {
  const std::vector<StageFigures> figures{
      {Stage::kernel, {10}}, {Stage::hand_over, {300}}, {Stage::draw, {90}}, {Stage::swap, {5000}}};
  EXPECT_THAT(what_dominates(figures, true, "surface"),
              testing::StartsWith("The hand-over takes 75% of the 400 µs"));
}

}  // namespace ks
