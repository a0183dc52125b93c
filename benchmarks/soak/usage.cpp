#include "soak/usage.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "core/error.hpp"
#include "gpu/cuda.hpp"

namespace ks::soak {
namespace {

double entries_in(const std::filesystem::path& folder) {
  return static_cast<double>(std::distance(std::filesystem::directory_iterator(folder), {}));
}

double gpu_mb_in_use(int device) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  check_cuda(cudaSetDevice(device), "select the window's CUDA device");
  check_cuda(cudaMemGetInfo(&free_bytes, &total_bytes), "query the free memory");
  return static_cast<double>(total_bytes - free_bytes) / 1e6;
}

}  // namespace

Usage usage_of(int pid, std::optional<int> cuda_device) {
  const std::filesystem::path process = fmt::format("/proc/{}", pid);
  double mapped_pages = 0;
  double resident_pages = 0;
  if (!(std::ifstream(process / "statm") >> mapped_pages >> resident_pages)) {
    fail("cannot read the memory of process {}", pid);
  }
  return {.host_mb = resident_pages * getpagesize() / 1e6,
          .descriptors = entries_in(process / "fd"),
          .threads = entries_in(process / "task"),
          .gpu_mb = cuda_device ? gpu_mb_in_use(*cuda_device) : 0};
}

}  // namespace ks::soak
