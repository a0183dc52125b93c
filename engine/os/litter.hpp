#pragma once

#include <filesystem>

#include "core/handle.hpp"

namespace ks {

/// Lists a temporary file or folder while it lives, for when no destructor gets to remove it.
class Litter : Pinned {
 public:
  Litter() = default;
  ~Litter();

  /// At most once. It does nothing before start_listing_litter().
  void list(const std::filesystem::path& path);

 private:
  int slot_ = -1;
};

/// Processes that are forked afterwards share the list.
void start_listing_litter();

/// Removes what is listed. Its owners must have ended, or be about to.
void sweep_litter();

}  // namespace ks
