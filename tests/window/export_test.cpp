#include <gmock/gmock.h>

#include "os/files.hpp"
#include "window/driver.hpp"

namespace ks::test {
namespace {

using testing::HasSubstr;

TEST_F(WindowTest, ExportsWhatIsOnScreenAndSaysHowToBuildIt) {
  launch({"--kernel", "ripple", "--set", "speed=7", "--size", "64x48", "--paused"});
  click("menu/File");
  click("menu/Export as project…");
  wait_for("field/file-name");
  press("Return");
  EXPECT_THAT(wait_for("banner/exported").text("banner/exported"),
              HasSubstr("ripple-project && cmake -B build"));
  keep_picture("exported");
  EXPECT_THAT(read_file(sandbox / "ripple-project/draw.cu", 1 << 20), HasSubstr(".speed = 7.0f"));
  EXPECT_THAT(read_file(sandbox / "ripple-project/main.cpp", 1 << 20), HasSubstr("width = 64;"));
}

}  // namespace
}  // namespace ks::test
