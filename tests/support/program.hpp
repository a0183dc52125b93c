#pragma once

#include <string>
#include <vector>

#include "os/folders.hpp"
#include "os/process.hpp"

namespace ks::test {

/// The real kernelscope program, run in a folder of its own, with XDG folders of its own.
class Sandbox {
 public:
  /// What the program runs with. Change it before run().
  ProcessOptions options;

  Sandbox();

  [[nodiscard]] ProcessResult run(std::vector<std::string> arguments) const;

  std::filesystem::path operator/(const std::filesystem::path& name) const { return work_ / name; }
  /// The names in the working folder, sorted.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  TemporaryFolder work_;
  TemporaryFolder home_;
};

}  // namespace ks::test
