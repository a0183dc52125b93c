#pragma once

#include "bench/version_times.hpp"
#include "program/kernel_options.hpp"
#include "program/pass.hpp"
#include "source/preprocessor.hpp"
#include "ui/code_text.hpp"

namespace ks::ui {

enum class SourcePage { code, ptx, sass };

struct ShownFile {
  std::filesystem::path path;
  CodeText code;
};

struct PassCost {
  std::string name;
  PassResources resources;
  std::optional<int> spill_bytes;  // known for what was compiled at run time
};

struct SourceState {
  SourcePage page = SourcePage::code;
  std::vector<ShownFile> files;  // the kernel, then its headers
  std::size_t file = 0;
  bool is_file = false;  // not a built-in
  CodeText ptx;
  std::optional<CodeText> sass;  // empty text where there is no disassembler

  bool on_cuda = false;
  bool compiling = false;
  std::string compiler;
  std::vector<PassCost> passes;
  VersionTimes times;
  std::optional<double> save_to_pixels_us;

  /// Replaces the files, and turns to the first error.
  void show(std::span<const SourceFile> sources, std::span<const Diagnostic> marks);
};

struct SourceRequest {
  bool edit = false;
  bool copy = false;
  bool start_new = false;
};

SourceRequest source_panel(SourceState& state, MemoryChecks& checks);

}  // namespace ks::ui
