#include "image/image_file.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/error.hpp"
#include "core/names.hpp"
#include "image/formats/formats.hpp"
#include "image/formats/signatures.hpp"
#include "os/files.hpp"

namespace ks {
namespace fs = std::filesystem;
namespace {

struct Writer {
  std::string_view name;
  std::string (*encode)(const Image&);
};

constexpr std::array<Writer, 3> writers{
    {{".png", encode_png}, {".exr", encode_exr}, {".npy", encode_npy}}};

const Writer& writer_for(const fs::path& path) {
  const auto* found = std::ranges::find(writers, lower_case_extension(path), &Writer::name);
  if (found == writers.end()) {
    fail_usage("cannot write '{}': an image's name must end in one of {}", path.string(),
               list_names(writers));
  }
  return *found;
}

/// Runs `work`, and puts the file's name before the cause of any failure.
template <typename Work>
auto naming_file(std::string_view verb, const fs::path& path, const Work& work) {
  const auto failure = [&](ErrorKind kind, std::string_view cause) {
    return Error(kind, fmt::format("cannot {} '{}': {}", verb, path.string(), cause));
  };
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw failure(ErrorKind::out_of_memory, "there is not enough memory");
  } catch (const std::exception& error) {
    throw failure(ErrorKind::failed, error.what());
  }
}

FileFormat format_of(const fs::path& path) noexcept {
  try {
    if (!fs::is_regular_file(path)) return {};
    ByteReader file = ByteReader::open(path);
    return identify_format(file);
  } catch (const std::exception&) {
    return {};
  }
}

}  // namespace

Image read_image(const fs::path& path) {
  return naming_file("read", path, [&] {
    ByteReader file = ByteReader::open(path);
    return decode_image(file);
  });
}

bool is_image_file(const fs::path& path) noexcept {
  return !format_of(path).name.empty();
}

bool is_meant_as_image(const fs::path& path) {
  return is_image_file(path) ||
         std::ranges::count(image_extensions, lower_case_extension(path)) > 0;
}

bool holds_linear_light(const fs::path& path) noexcept {
  return format_of(path).is_linear;
}

void write_image(const fs::path& path, const Image& image) {
  const Writer& writer = writer_for(path);
  AtomicFile file(path);
  file.write(naming_file("write", path, [&] { return writer.encode(image); }));
  file.commit();
}

void require_image_extension(const fs::path& path) {
  writer_for(path);
}

std::string lower_case_extension(const fs::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

}  // namespace ks
