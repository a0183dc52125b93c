#pragma once

#include <string_view>

#include "image/formats/byte_reader.hpp"
#include "image/image.hpp"

namespace ks {

struct FileFormat {
  std::string_view name;
  Image (*decode)(ByteReader&) = nullptr;  // null: known by name, and not supported
  bool is_linear = false;
};

/// The format that a file's content shows. Its name is empty if that is no known image format.
FileFormat identify_format(ByteReader& file);

/// Reads a file of any supported format. Errors give the cause alone.
Image decode_image(ByteReader& file);

}  // namespace ks
