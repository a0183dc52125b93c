#include "ui/view.hpp"

#include <gtest/gtest.h>

namespace ks::ui {
namespace {

ViewMapping in_pane(const View& view, Size frame = {200, 100}) {
  return map_view(view, {10, 20}, {400, 400}, frame);
}

TEST(View, FittingCentresTheFrame) {
  const Placement placement = visible_part(in_pane({}), 500, true).value();
  EXPECT_EQ(std::tuple(placement.x, placement.y, placement.size),
            std::tuple(10, 180, Size{400, 200}));
  EXPECT_EQ(std::tuple(placement.left, placement.top, placement.right, placement.bottom),
            std::tuple(0, 0, 1, 1));
  EXPECT_FALSE(placement.smooth) << "enlarged pixels stay sharp";
}

TEST(View, ZoomingKeepsThePointUnderTheMouse) {
  const Point mouse{110, 170};
  const ViewMapping after = in_pane(zoomed({}, in_pane({}), 8, mouse));
  EXPECT_EQ(after.zoom, 16);
  EXPECT_EQ(after.to_frame(mouse), in_pane({}).to_frame(mouse));
  EXPECT_EQ(visible_part(after, 500, true)->size, (Size{400, 400})) << "it is clipped to the pane";
}

TEST(View, TheFrameCannotBeLost) {
  EXPECT_TRUE(visible_part(in_pane(panned({}, in_pane({}), {1e6, -1e6})), 500, true));
  EXPECT_EQ(zoomed({}, in_pane({}), 1e-9, {}).zoom, min_zoom);
  EXPECT_EQ(visible_part(in_pane({}, {32768, 1}), 500, true)->size, (Size{400, 1}));
}

}  // namespace
}  // namespace ks::ui
