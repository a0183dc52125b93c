#pragma once

#include "image/image_file.hpp"
#include "ui/file_choice.hpp"

namespace ks {

inline ui::FileRequest image_to_open(std::string title, std::filesystem::path near) {
  return {.title = std::move(title),
          .extensions = {image_extensions.begin(), image_extensions.end()},
          .start = std::move(near)};
}

}  // namespace ks
