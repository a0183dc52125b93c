#include "app/cli/output.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "core/error.hpp"
#include "os/files.hpp"

namespace ks {

void write_report(const std::string& destination, std::string_view text) {
  if (destination != "-") {
    write_file(destination, text);
  } else if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() ||
             std::fflush(stdout) != 0) {
    fail("cannot write to standard output: {}", std::strerror(errno));
  }
}

void require_report_writable(const std::string& destination) {
  if (!destination.empty() && destination != "-") require_writable(destination);
}

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  clear();
}

void ProgressBar::show(double fraction, const std::string& label) {
  constexpr int cells = 24;
  const int percent = std::clamp(static_cast<int>(fraction * 100), 0, 100);
  if (!on_terminal_) {
    if (label != shown_) fmt::print(stderr, "[{:3}%] {}\n", percent, label);
    shown_ = label;
    return;
  }
  std::string line = fmt::format("[{:<{}}] {:3}% {:.48}", std::string(percent * cells / 100, '#'),
                                 cells, percent, label);
  if (line != shown_) fmt::print(stderr, "\r{}\x1b[K", line);
  shown_ = std::move(line);
}

void ProgressBar::clear() {
  if (on_terminal_ && !shown_.empty()) std::fputs("\r\x1b[K", stderr);
  shown_.clear();
}

}  // namespace ks
