#include "compile/toolkit.hpp"

#include <gmock/gmock.h>

#include "support/kernel_folder.hpp"
#include "support/script.hpp"

namespace ks {
namespace {

TEST(Toolkit, AWrapperOnPathIsAskedOnceAndOnlyWhenNeeded) {
  const TemporaryFolder folder;
  test::write_script(folder / "wrappers/nvcc", "echo >> \"$0.runs\"\necho '#$ _HERE_=" +
                                                   (folder / "real/bin").string() + "' >&2");
  const auto tool = test::write_script(folder / "real/bin/only-here", "");
  const test::ScopedVariable path("PATH", folder / "wrappers");

  EXPECT_FALSE(toolkit_include_folders().empty());
  EXPECT_FALSE(std::filesystem::exists(folder / "wrappers/nvcc.runs"));
  EXPECT_EQ(find_toolkit_program("only-here"), tool);
  EXPECT_EQ(find_toolkit_program("only-here"), tool);
  EXPECT_EQ(read_file(folder / "wrappers/nvcc.runs", 100), "\n");
}

}  // namespace
}  // namespace ks
