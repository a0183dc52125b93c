#include "app/cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/error.hpp"
#include "image/image_file.hpp"
#include "os/files.hpp"
#include "workspace/workspace.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

/// What `file` is, if it is of a kind that commands read. In "bench --json my.cu", the report's
/// name has been left out.
const char* kind_of_input(const fs::path& file) {
  constexpr std::array sources{".cu", ".cuh", ".c", ".cc", ".cpp", ".h", ".hpp"};
  std::error_code absent;
  if (!fs::is_regular_file(file, absent)) return nullptr;
  if (std::ranges::count(sources, lower_case_extension(file)) > 0) return "source code";
  if (is_image_file(file)) return "an image";
  return holds_workspace(file) ? "a workspace" : nullptr;
}

}  // namespace

void write_report(const std::string& destination, std::string_view text) {
  if (destination != "-") {
    write_file(destination, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

void refuse_overwriting(const fs::path& output, const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    if (std::error_code absent; fs::equivalent(output, input, absent)) {
      fail_usage("'{}' is an input, and would be overwritten; choose another name",
                 output.string());
    }
  }
}

void require_report_writable(const std::string& destination, const std::vector<fs::path>& inputs) {
  if (destination.empty() || destination == "-") return;
  refuse_overwriting(destination, inputs);
  if (const char* kind = kind_of_input(destination)) {
    fail_usage("'{}' is {}, and would be overwritten; give the report a name of its own",
               destination, kind);
  }
  require_writable(destination);
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  clear();
}

void ProgressBar::show(double fraction, const std::string& label) {
  constexpr int cells = 24;
  const int percent = std::clamp(static_cast<int>(fraction * 100), 0, 100);
  if (!on_terminal_) {
    if (label != shown_) std::fprintf(stderr, "[%3d%%] %s\n", percent, label.c_str());
    shown_ = label;
    return;
  }
  std::string line = fmt::format("[{:<{}}] {:3}% {:.48}", std::string(percent * cells / 100, '#'),
                                 cells, percent, label);
  if (line != shown_) std::fputs(("\r" + line + "\x1b[K").c_str(), stderr);
  shown_ = std::move(line);
}

void ProgressBar::clear() {
  if (on_terminal_ && !shown_.empty()) std::fputs("\r\x1b[K", stderr);
  shown_.clear();
}

}  // namespace ks
