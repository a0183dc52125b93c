#include "image/formats/signatures.hpp"

#include <algorithm>
#include <array>

#include "image/formats/decoding.hpp"
#include "image/formats/formats.hpp"

namespace ks {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view start;  // a ^ stands for any byte, and a _ for white space
  FileFormat format;
};

constexpr FileFormat pnm{"PNM", decode_pnm};
constexpr FileFormat pfm{"PFM", decode_pfm};
constexpr FileFormat radiance{"Radiance HDR", decode_radiance, true};

constexpr auto signatures = std::to_array<Signature>({
    {"\x89PNG", {"PNG", decode_png}},
    {"\xFF\xD8\xFF", {"JPEG", decode_jpeg}},
    {"\x76\x2F\x31\x01", {"OpenEXR", decode_exr, true}},
    {"\x93NUMPY", {"NumPy", decode_npy}},
    {"#?", radiance},
    {"PF_", pfm},
    {"Pf_", pfm},
    {"P1_", pnm},
    {"P2_", pnm},
    {"P3_", pnm},
    {"P4_", pnm},
    {"P5_", pnm},
    {"P6_", pnm},

    {"P7_", {"PAM"}},
    {"\xFF\xFEP\0^\0_\0"sv, {"PNM saved as UTF-16 text"}},
    {"GIF8^a", {"GIF"}},
    {"BM^^^^\0\0\0\0"sv, {"BMP"}},
    {"II\x2A\0"sv, {"TIFF"}},
    {"II\x2B\0"sv, {"TIFF"}},
    {"MM\0\x2A"sv, {"TIFF"}},
    {"MM\0\x2B"sv, {"TIFF"}},
    {"RIFF^^^^WEBP", {"WebP"}},
    {"^^^^ftypavi", {"AVIF"}},
    {"^^^^ftyphei", {"HEIC"}},
    {"^^^^ftypmif1", {"HEIF"}},
    {"^^^^ftyp", {"MP4 or QuickTime video"}},
    {"\xFF\x0A", {"JPEG XL"}},
    {"\0\0\0\x0CJXL "sv, {"JPEG XL"}},
    {"\0\0\0\x0CjP  "sv, {"JPEG 2000"}},
    {"\xFF\x4F\xFF\x51", {"JPEG 2000"}},
    {"8BPS", {"Photoshop PSD"}},
    {"DDS \x7C\0"sv, {"DDS"}},
    {"\xABKTX", {"KTX"}},
    {"qoif", {"QOI"}},
    {"\0\0\1\0^\0"sv, {"ICO"}},
    {"SIMPLE  =", {"FITS"}},
    {"%PDF-", {"PDF"}},
    {"<svg", {"SVG"}},
    {"PK\3\4", {"ZIP (such as .npz or .pt)"}},
});

bool matches(std::string_view head, std::string_view start) {
  return std::ranges::equal(start, head.substr(0, start.size()), [](char wanted, char found) {
    if (wanted == '_') return " \t\r\n#"sv.find(found) != std::string_view::npos;
    return wanted == '^' || wanted == found;
  });
}

}  // namespace

FileFormat identify_format(ByteReader& file) {
  std::string head = file.peek_at(0, 512);
  if (head.starts_with(utf8_mark) && head[utf8_mark.size()] == 'P') head.erase(0, utf8_mark.size());
  for (const Signature& signature : signatures) {
    if (matches(head, signature.start)) return signature.format;
  }
  if (head.starts_with("<?xml") && head.find("svg") != std::string::npos) return {"SVG"};
  // These two have their marks elsewhere.
  if (head.size() >= 132 && head.compare(128, 4, "DICM") == 0) return {"DICOM"};
  if (file.size() >= 18 && file.peek_at(file.size() - 18, 16) == "TRUEVISION-XFILE") return {"TGA"};
  return {};
}

Image decode_image(ByteReader& file) {
  constexpr std::string_view supported = "PNG, JPEG, OpenEXR, Radiance HDR, PFM, PGM, PPM or .npy";
  if (file.size() == 0) fail("the file is empty");
  const FileFormat format = identify_format(file);
  if (format.name.empty()) fail("it is not an image in a known format; use {}", supported);
  if (format.decode == nullptr) fail("{} is not supported; use {}", format.name, supported);
  return format.decode(file);
}

}  // namespace ks
