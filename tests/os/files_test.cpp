#include "os/files.hpp"

#include <fcntl.h>
#include <unistd.h>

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
  fs::create_symlink("a.txt", folder / "link");
  for (const char* text : {"the target is made", "and replaced"}) {
    write_file(folder / "link", text);
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(read_file(folder / "a.txt", 100), text);
  }
}

TEST(Files, WritingToADescriptorKeepsWhatItsFileHolds) {
  const TemporaryFolder folder;
  write_file(folder / "log", "old ");
  const int descriptor = open((folder / "log").c_str(), O_WRONLY | O_APPEND);
  write_file(fmt::format("/dev/fd/{}", descriptor), "new");
  close(descriptor);
  EXPECT_EQ(read_file(folder / "log", 100), "old new");
}

TEST(Files, ErrorsNameTheFileAndTheCause) {
  const TemporaryFolder folder;
  EXPECT_THAT([&] { write_file(folder / "no/a.txt", ""); }, fails_with("no/a.txt': No such file"));
  EXPECT_THAT([&] { write_file(folder.path(), ""); }, fails_with("Is a directory"));
  EXPECT_THAT([&] { read_file(folder.path(), 100); }, fails_with("Is a directory"));
  EXPECT_THAT([&] { require_writable(folder / std::string(300, 'a')); }, fails_with("too long"));
  EXPECT_THAT([] { write_file("/dev/full", "x"); }, fails_with("No space left"));
  EXPECT_THAT([] { read_file("/dev/zero", 1 << 20); }, fails_with("limit of 1 MB"));
}

}  // namespace ks::test
