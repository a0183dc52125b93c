#include "app/window/kernel_watch.hpp"

#include "core/error.hpp"
#include "program/catalogue.hpp"
#include "program/file_program.hpp"

namespace ks {

bool KernelWatch::update() {
  const Settings& wanted = bench_.unloaded ? *bench_.unloaded : bench_.settings;
  if (wanted.kernel != kernel_ || wanted.kernel_options != options_) {
    if (!kernel_.empty()) read_at_ = std::chrono::system_clock::now();
    kernel_ = wanted.kernel;
    options_ = wanted.kernel_options;
    saved_at.reset();
    watcher_.watch({});
    stale_ = true;
  }
  const bool reads = stale_ && !bench_.loading();
  if (reads) read_files();
  if (watcher_.changed()) {
    saved_at = watcher_.last_written();
    read_at_ = std::chrono::system_clock::now();
    stale_ = true;
    bench_.reload_kernel();
  }
  if (watcher_.settling()) bench_.wake();  // a paused window would look too seldom
  return reads;
}

void KernelWatch::read_files() {
  stale_ = false;
  saved_at.reset();  // its load is over
  files_.clear();
  std::vector<std::filesystem::path> watched;
  try {
    const KernelSource source = read_kernel(kernel_, options_);
    files_.push_back({source.file, source.text});
    files_.insert(files_.end(), source.headers.begin(), source.headers.end());
    watched = source.files();
  } catch (const Error&) {
    watched = {kernel_};  // the loader has said why it cannot be read
  }
  if (is_kernel_file(kernel_)) watcher_.watch(watched, read_at_);
}

}  // namespace ks
