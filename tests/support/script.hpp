#pragma once

#include <filesystem>
#include <string>

#include "os/files.hpp"

namespace ks::test {

/// A shell script that stands in for a program.
inline std::filesystem::path write_script(const std::filesystem::path& file,
                                          const std::string& body) {
  std::filesystem::create_directories(file.parent_path());
  write_file(file, "#!/bin/sh\n" + body + "\n");
  std::filesystem::permissions(file, std::filesystem::perms::owner_all);
  return file;
}

}  // namespace ks::test
