#include "ui/file_choice.hpp"

#include <gmock/gmock.h>

#include "os/files.hpp"
#include "os/folders.hpp"

namespace ks::ui {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = FileChoice::Kind;

class Files : public testing::Test {
 protected:
  Files() {
    for (const char* name : {"f10.png", "F2.PNG", "notes.txt", ".hidden.png", "bad\xff\n.png"}) {
      write_file(folder / name, "x");
    }
    std::filesystem::create_directory(folder / "zoo");
    std::filesystem::create_symlink("nowhere", folder / "link.png");
  }

  static std::vector<std::string> names(const FolderListing& listing) {
    std::vector<std::string> all;
    all.reserve(listing.entries.size());
    for (const auto& entry : listing.entries) all.push_back(printable(entry.name));
    return all;
  }

  TemporaryFolder folder;
  std::vector<std::string> images{".png"};
};

TEST_F(Files, AListingIsFilteredAndInNaturalOrder) {
  EXPECT_THAT(names(list_folder(folder.path(), images, false)),
              ElementsAre("zoo", "bad\xff?.png", "F2.PNG", "f10.png", "link.png"));
  EXPECT_EQ(list_folder(folder.path(), images, true).entries.size(), 7);
}

TEST_F(Files, AListingSaysWhyItIsNotComplete) {
  EXPECT_EQ(list_folder(folder.path(), images, false, 5).problem, "");
  const FolderListing cut = list_folder(folder.path(), images, false, 4);
  EXPECT_EQ(cut.entries.size(), 4);
  EXPECT_THAT(cut.problem, HasSubstr("Only 4"));
  EXPECT_THAT(list_folder(folder / "gone", images, false).problem, HasSubstr("No such file"));
}

TEST_F(Files, OpeningNeedsAFileAndEntersFolders) {
  const auto choose = [&](const std::string& name) { return choose_file({}, folder.path(), name); };
  EXPECT_EQ(choose("notes.txt").kind, Kind::accept);
  EXPECT_EQ(choose(folder / "zoo/../f10.png").path, folder / "f10.png");
  EXPECT_EQ(choose("zoo/").kind, Kind::enter_folder);
  EXPECT_EQ(choose("zoo/").path, folder / "zoo");
  EXPECT_EQ(choose("~/no such file").path, home_folder() / "no such file");
  EXPECT_THAT(choose("link.png").problem, HasSubstr("No such file"));
  EXPECT_EQ(choose("").kind, Kind::refuse);
}

TEST_F(Files, SavingAddsTheExtensionBeforeItLooksForAClash) {
  const FileRequest request{.save = true, .extensions = images};
  EXPECT_EQ(choose_file(request, folder.path(), "f10").kind, Kind::confirm_overwrite);
  EXPECT_EQ(choose_file(request, folder.path(), "new").path, folder / "new.png");
  EXPECT_EQ(choose_file(request, folder.path(), "new.exr").kind, Kind::accept);
  EXPECT_EQ(choose_file(request, folder.path(), "gone/new").kind, Kind::refuse);
}

TEST_F(Files, ReplacingIsNotOfferedWhereItWouldBeRefused) {
  const FileRequest request{.save = true, .extensions = images, .may_replace = false};
  for (const char* taken : {"f10", "link.png"}) {
    const FileChoice choice = choose_file(request, folder.path(), taken);
    EXPECT_EQ(choice.kind, Kind::refuse);
    EXPECT_THAT(choice.problem, HasSubstr("exists already"));
  }
  EXPECT_EQ(choose_file(request, folder.path(), "new").kind, Kind::accept);
}

}  // namespace
}  // namespace ks::ui
