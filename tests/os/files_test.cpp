#include "os/files.hpp"

#include "os/folders.hpp"
#include "support/errors.hpp"

namespace ks::test {
namespace fs = std::filesystem;

TEST(Files, AnAbandonedWriteLeavesTheOldFileAndNothingElse) {
  const TemporaryFolder folder;
  write_file(folder / "a.txt", "old");
  AtomicFile(folder / "a.txt").write("new");
  EXPECT_EQ(read_file(folder / "a.txt", 100), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, WritingThroughALinkKeepsTheLink) {
  const TemporaryFolder folder;
  write_file(folder / "a.txt", "old");
  fs::create_symlink("a.txt", folder / "link");
  write_file(folder / "link", "new");
  EXPECT_TRUE(fs::is_symlink(folder / "link"));
  EXPECT_EQ(read_file(folder / "a.txt", 100), "new");
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { write_file(folder / "no/a.txt", ""); }, fails_with("no/a.txt': No such file"));
  EXPECT_THAT([&] { write_file(folder.path(), ""); }, fails_with("Is a directory"));
  EXPECT_THAT([&] { read_file(folder.path(), 100); }, fails_with("Is a directory"));
  EXPECT_THAT([] { write_file("/dev/full", "x"); }, fails_with("No space left"));
  EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); }, fails_with("limit of 1 MB"));
}

}  // namespace ks::test
