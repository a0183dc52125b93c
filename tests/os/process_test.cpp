#include "os/process.hpp"

#include "os/folders.hpp"
#include "support/errors.hpp"

namespace ks::test {

TEST(Process, CollectsBothStreamsAndTheExitCode) {
  const ProcessResult result = run_process({"sh", "-c", "echo $HOME; echo two >&2; exit 3"},
                                           {.environment = {{"HOME", "one"}}});
  EXPECT_EQ(result.out, "one\n");
  EXPECT_EQ(result.err, "two\n");
  EXPECT_EQ(result.exit_code, 3);
}

TEST(Process, IsKilledAtTheTimeLimit) {
  EXPECT_TRUE(run_process({"sleep", "60"}, {.time_limit = std::chrono::milliseconds(50)}).stopped);
}

TEST(Process, ItsChildrenAreKilledWithIt) {
  const TemporaryFolder folder;
  const ProcessResult result =
      run_process({"sh", "-c", "(sleep 30; touch survived); true"},
                  {.folder = folder.path(), .time_limit = std::chrono::milliseconds(200)});
  EXPECT_TRUE(result.stopped);
  EXPECT_FALSE(std::filesystem::exists(folder / "survived"));
}

TEST(Process, AMissingProgramIsAnError) {
  EXPECT_FALSE(find_program("no-such-program"));
  EXPECT_THAT([] { run_process({"no-such-program"}); }, fails_with("'no-such-program'"));
}

TEST(Process, AShellReadsTheShellLineBackUnchanged) {
  const std::string line = shell_line({"printf", "[%s]", "it's", "$HOME; *", "", "é\n"});
  EXPECT_EQ(run_process({"sh", "-c", line}).out, "[it's][$HOME; *][][é\n]");
}

}  // namespace ks::test
