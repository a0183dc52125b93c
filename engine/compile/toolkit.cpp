#include "compile/toolkit.hpp"

#include <unistd.h>

#include <cstdlib>

#include "os/process.hpp"

namespace ks {
namespace fs = std::filesystem;

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots{fs::path(KS_CUDA_BIN_FOLDER).parent_path()};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const char* root = std::getenv(variable);
    if (root != nullptr && root[0] == '/') roots.emplace_back(root);
  }
  if (const auto nvcc = find_program("nvcc")) {
    roots.push_back(fs::canonical(*nvcc).parent_path().parent_path());
  }
  roots.emplace_back("/usr/local/cuda");
  return roots;
}

std::optional<fs::path> find_toolkit_program(std::string_view name) {
  for (const fs::path& root : toolkit_roots()) {
    fs::path program = root / "bin" / name;
    if (access(program.c_str(), X_OK) == 0) return program;
  }
  return find_program(name);
}

std::vector<fs::path> toolkit_include_folders() {
  for (const fs::path& root : toolkit_roots()) {
    for (const char* below :
         {"include", "targets/x86_64-linux/include", "targets/sbsa-linux/include"}) {
      std::error_code absent;
      if (fs::exists(root / below / "vector_types.h", absent)) {
        return {root / below, root / below / "cccl"};
      }
    }
  }
  return {};
}

}  // namespace ks
