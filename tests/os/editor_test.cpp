#include "os/editor.hpp"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>

#include "os/folders.hpp"
#include "support/script.hpp"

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

TEST(Editor, OneWithoutAWindowGetsThePreferredTerminal) {
  const TemporaryFolder folder;
  test::write_script(folder / "vim", "");
  const std::string path = std::getenv("PATH");
  setenv("PATH", folder.path().c_str(), 1);
  setenv("VISUAL", "vim", 1);
  for (const auto& [terminal, line] : {std::pair{"xterm", "xterm -e vim +7 /a.cu"},
                                       {"ptyxis", "ptyxis -- vim +7 /a.cu"},
                                       {"xdg-terminal-exec", "xdg-terminal-exec vim +7 /a.cu"}}) {
    // A pipe each: the last terminal may not have closed its own yet, which would read as the end.
    const std::string pipe = (folder / terminal).string() + ".said";
    ASSERT_EQ(mkfifo(pipe.c_str(), 0600), 0);
    test::write_script(folder / terminal, R"(echo "${0##*/} $*" >"$0.said")");
    open_in_editor("/a.cu", 7);
    std::string said;
    std::getline(std::ifstream(pipe), said);
    EXPECT_EQ(said, line);
  }
  setenv("PATH", path.c_str(), 1);
}

}  // namespace
}  // namespace ks
