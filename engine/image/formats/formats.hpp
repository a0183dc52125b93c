// One reader, and perhaps a writer, for each file format. A reader starts at the file's first byte,
// and its errors give the cause alone.
#pragma once

#include <string>

#include "image/formats/byte_reader.hpp"
#include "image/image.hpp"

namespace ks {

Image decode_png(ByteReader& file);
Image decode_jpeg(ByteReader& file);
Image decode_exr(ByteReader& file);
Image decode_radiance(ByteReader& file);
Image decode_pfm(ByteReader& file);
Image decode_pnm(ByteReader& file);
Image decode_npy(ByteReader& file);

std::string encode_png(const Image& image);
std::string encode_exr(const Image& image);
std::string encode_npy(const Image& image);

}  // namespace ks
