#include "interop/path.hpp"

#include <array>

#include "core/names.hpp"

namespace ks {

extern const PathInfo pbo_path, surface_path, array_copy_path, draw_pixels_path, buffer_path,
    external_path, host_path;

std::span<const PathInfo> all_paths() {
  static const std::array paths{pbo_path,    surface_path,  array_copy_path, draw_pixels_path,
                                buffer_path, external_path, host_path};
  return paths;
}

const PathInfo& find_path(std::string_view name) {
  for (const PathInfo& path : all_paths()) {
    if (path.name == name) return path;
  }
  fail_usage("unknown path '{}'; choose from auto, {}", name, list_names(all_paths()));
}

}  // namespace ks
