#include "os/editor.hpp"

#include <gmock/gmock.h>

namespace ks {
namespace {

using testing::ElementsAre;

TEST(Editor, EachGetsTheLineInItsOwnWayAndTheNameAsOneWord) {
  const char* file = "/a b/$(x).cu";
  EXPECT_THAT(editor_command("vim", file, 7), ElementsAre("vim", "+7", file));
  EXPECT_THAT(editor_command("'/my apps/code' --wait", file, 7),
              ElementsAre("/my apps/code", "--wait", "--goto", "/a b/$(x).cu:7"));
  EXPECT_THAT(editor_command("kate", file, 7), ElementsAre("kate", "--line", "7", file));
}

}  // namespace
}  // namespace ks
