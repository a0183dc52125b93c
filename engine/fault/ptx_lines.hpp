#pragma once

#include <array>
#include <map>

#include "fault/instrument.hpp"

namespace ks {

/// Follows the `.file` and `.loc` directives of PTX, to tell which line an instruction came from.
class PtxLines {
 public:
  PtxLines(std::string_view ptx, std::span<const std::filesystem::path> users_files);

  /// Takes each `.loc` directive, in order.
  void move_to(std::string_view directive);

  /// Gives the site the user's line that the present place belongs to, or was inlined into.
  void locate(AccessSite& site) const;

 private:
  using Place = std::array<int, 3>;  // file, line and column

  struct File {
    std::filesystem::path users;  // empty for any other
    bool is_kernel_header = false;
  };

  std::map<int, File> files_;
  std::map<Place, Place> callers_;  // where each was last inlined
  Place place_{};
};

}  // namespace ks
