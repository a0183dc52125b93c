#pragma once

#include <filesystem>

#include "core/handle.hpp"
#include "os/litter.hpp"

namespace ks {

/// Kernelscope's own folders under the XDG base directories. They may not exist yet.
std::filesystem::path cache_folder();
std::filesystem::path state_folder();

/// The running program's file.
std::filesystem::path own_executable();

/// A new, private folder that goes away with this object.
class TemporaryFolder : Pinned {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  Litter litter_;
};

}  // namespace ks
