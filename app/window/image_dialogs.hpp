#pragma once

#include "ui/file_choice.hpp"

namespace ks {

inline ui::FileRequest image_to_open(std::string title, std::filesystem::path near) {
  return {.title = std::move(title),
          .extensions = {".png", ".jpg", ".jpeg", ".exr", ".hdr", ".pfm", ".pbm", ".pgm", ".ppm",
                         ".pnm", ".npy"},
          .start = std::move(near)};
}

}  // namespace ks
