// NumPy's .npy: a magic string, a version, the text of a Python dictionary, and the elements.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <vector>

#include "image/formats/decoding.hpp"
#include "image/formats/formats.hpp"

namespace ks {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

struct ElementType {
  std::string_view code;
  std::size_t bytes;
  SampleType kept_as;
};

constexpr std::array<ElementType, 5> element_types{{{"u1", 1, SampleType::uint8},
                                                    {"u2", 2, SampleType::uint16},
                                                    {"f2", 2, SampleType::float16},
                                                    {"f4", 4, SampleType::float32},
                                                    {"f8", 8, SampleType::float32}}};

struct Header {
  ElementType element;
  bool big_endian = false;
  bool fortran_order = false;
  Size size;
  int channels = 1;
};

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

[[noreturn]] void fail_bad_entry(std::string_view key) {
  fail("damaged NumPy header: it has no valid '{}'", key);
}

/// The dictionary's text from the value of `key` on.
std::string_view value_of(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) fail_bad_entry(key);
  return trimmed(dictionary.substr(colon + 1));
}

/// "int64" for "i8".
std::string type_name(std::string_view code) {
  if (code == "b1") return "bool";
  if (code.size() == 2 && (code[0] == 'i' || code[0] == 'u') && code[1] > '0' && code[1] < '9') {
    return fmt::format("{}int{}", code[0] == 'u' ? "u" : "", 8 * (code[1] - '0'));
  }
  if (code.starts_with('c')) return "complex";
  return code.starts_with('O') ? "object" : fmt::format("'{}'", printable(code));
}

void parse_element_type(std::string_view value, Header& header) {
  if (value.starts_with('[')) fail("structured NumPy arrays are not supported");
  const std::size_t end = value.find_first_of("'\"", 1);
  if (end == std::string_view::npos) fail_bad_entry("descr");
  std::string_view code = value.substr(1, end - 1);
  header.big_endian = code.starts_with('>');
  if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
  const auto* found = std::ranges::find(element_types, code, &ElementType::code);
  if (found == element_types.end()) {
    fail(
        "its elements are {}; use astype() to make them uint8, uint16, float16, float32 or float64",
        type_name(code));
  }
  header.element = *found;
}

std::vector<std::int64_t> parse_shape(std::string_view value) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) fail_bad_entry("shape");
  std::vector<std::int64_t> shape;
  for (std::string_view rest = trimmed(value.substr(1, end - 1)); !rest.empty();) {
    const std::size_t comma = std::min(rest.find(','), rest.size());
    std::string_view length = trimmed(rest.substr(0, comma));
    if (length.ends_with('L')) length.remove_suffix(1);  // as Python 2 wrote it
    shape.push_back(parse_number<std::int64_t>(length, "length in a shape"));
    rest.remove_prefix(std::min(comma + 1, rest.size()));
  }
  return shape;
}

void require_image_shape(const std::vector<std::int64_t>& shape) {
  const auto counts_channels = [](std::int64_t length) { return length >= 1 && length <= 4; };
  if (shape.size() == 2 || (shape.size() == 3 && counts_channels(shape[2]))) return;
  const std::string text = printable(fmt::format("({})", fmt::join(shape, ", ")));
  if (shape.size() == 3 && counts_channels(shape[0]) && shape[2] > 4) {
    fail(
        "its shape {} looks like CxHxW (channels first); save array.transpose(1, 2, 0), which is "
        "HxWxC",
        text);
  }
  fail("its shape is {}, and an image is HxW or HxWxC with 1 to 4 channels{}", text,
       shape.size() == 4 ? "; save one image of the batch" : "");
}

std::string read_dictionary(ByteReader& file) {
  file.seek(magic.size());
  const int version = file.byte();
  file.byte();
  if (version < 1 || version > 3) fail("version {} of the .npy format is not supported", version);
  std::uint32_t length = 0;
  file.read(&length, version == 1 ? 2 : 4);
  if (length > 1 << 20) fail("damaged NumPy header: it claims {} bytes", length);
  return file.text(length);
}

Header read_header(ByteReader& file) {
  const std::string dictionary = read_dictionary(file);
  Header header{};
  parse_element_type(value_of(dictionary, "descr"), header);
  const std::string_view order = value_of(dictionary, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) fail_bad_entry("fortran_order");
  const std::vector<std::int64_t> shape = parse_shape(value_of(dictionary, "shape"));
  require_image_shape(shape);
  if (shape.size() == 3) header.channels = static_cast<int>(shape[2]);
  header.size = checked_size(shape[1], shape[0], header.channels, header.element.kept_as);
  return header;
}

/// Fills `samples` with the next elements, in the type that they are kept as.
void read_samples(ByteReader& file, const Header& header, std::span<std::byte> samples) {
  const bool is_double = header.element.bytes == sizeof(double);
  std::vector<double> doubles(is_double ? samples.size() / sizeof(float) : 0);
  const std::span stored = is_double ? std::as_writable_bytes(std::span(doubles)) : samples;
  file.read(stored.data(), stored.size());
  if (header.big_endian) swap_byte_order(stored, header.element.bytes);
  for (std::size_t i = 0; i < doubles.size(); ++i) {
    store_sample(samples.data(), i, static_cast<float>(doubles[i]));
  }
}

/// Fortran order: one channel after another, each column by column.
void read_columns(ByteReader& file, const Header& header, Image& image) {
  constexpr int band = 32;  // columns at a time, so that writes fill whole cache lines
  const auto [width, height] = image.size;
  const std::size_t bytes = sample_bytes(image.type);
  std::vector<std::byte> columns;
  for (int channel = 0; channel < image.channels; ++channel) {
    for (int left = 0; left < width; left += band) {
      const int count = std::min(band, width - left);
      columns.resize(bytes * height * count);
      read_samples(file, header, columns);
      for (int y = 0; y < height; ++y) {
        for (int i = 0; i < count; ++i) {
          std::memcpy(image.row(y) + ((left + i) * image.channels + channel) * bytes,
                      &columns[(i * height + y) * bytes], bytes);
        }
      }
    }
  }
}

}  // namespace

Image decode_npy(ByteReader& file) {
  const Header header = read_header(file);
  file.require(header.size.pixels() * header.channels * header.element.bytes);
  Image image(header.size, header.channels, header.element.kept_as);
  if (header.fortran_order) {
    read_columns(file, header, image);
    return image;
  }
  for (int y = 0; y < image.size.height; ++y) {
    read_samples(file, header, {image.row(y), image.row_bytes()});
  }
  return image;
}

std::string encode_npy(const Image& image) {
  const ElementType& element = *std::ranges::find(element_types, image.type, &ElementType::kept_as);
  std::string dictionary =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}, {}, {}), }}",
                  element.bytes == 1 ? '|' : '<', element.code, image.size.height, image.size.width,
                  image.channels);
  // The format asks for spaces and a line end that bring the elements to a multiple of 64 bytes.
  constexpr std::size_t prefix = magic.size() + 4;
  dictionary.resize(round_up<std::size_t>(prefix + dictionary.size() + 1, 64) - prefix, ' ');
  dictionary.back() = '\n';

  std::string contents(magic);
  contents += {1, 0, static_cast<char>(dictionary.size()), 0};  // version 1.0, a 16-bit length
  contents += dictionary;
  contents.append(reinterpret_cast<const char*>(image.bytes.data()), image.bytes.size());
  return contents;
}

}  // namespace ks
