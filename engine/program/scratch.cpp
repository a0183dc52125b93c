#include "program/scratch.hpp"

namespace ks {

void* Scratch::buffer(const std::string& name, std::size_t bytes) {
  Buffer& held = buffers_[name];
  if (held.bytes != bytes) {
    held = {};
    if (context_->cuda() != nullptr) {
      held.on_device = allocate_device(bytes);
      check_cuda(cudaMemsetAsync(held.on_device.get(), 0, bytes, context_->stream()),
                 "clear a buffer");
    } else {
      held.on_host.resize(bytes);
    }
    held.bytes = bytes;
  }
  return held.on_device ? held.on_device.get() : held.on_host.data();
}

}  // namespace ks
