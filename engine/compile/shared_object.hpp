#pragma once

#include <string>
#include <string_view>

#include "core/handle.hpp"

namespace ks {

/// Loads what compile_for_cpu() made. Its code lasts as long as this object.
class SharedObject : Pinned {
 public:
  explicit SharedObject(std::string_view binary);
  ~SharedObject();

  /// The address of an exported symbol, which must be there.
  [[nodiscard]] void* symbol(const char* name) const;

 private:
  [[nodiscard]] std::string path() const;

  int file_ = -1;
  void* library_ = nullptr;
};

}  // namespace ks
