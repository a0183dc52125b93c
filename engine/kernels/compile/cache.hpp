#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ks {

/// Lists of strings on disk, by key. An entry that is damaged counts as absent, and one that cannot
/// be written is dropped. Several processes may share the folder.
class DiskCache {
 public:
  using Entry = std::vector<std::string>;

  DiskCache(std::filesystem::path folder, std::uintmax_t max_bytes)
      : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  [[nodiscard]] std::optional<Entry> find(const std::string& key) const;

  /// Makes room by removing the entries that have gone unused the longest.
  void store(const std::string& key, const Entry& entry) const;

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& key) const;
  void shrink() const;

  std::filesystem::path folder_;
  std::uintmax_t max_bytes_;
};

/// Strings of any bytes as one, and back. Nothing where that was cut short.
std::string pack_parts(const std::vector<std::string>& parts);
std::optional<std::vector<std::string>> unpack_parts(std::string_view body);

/// Sixteen hexadecimal digits that change with the bytes. Guards against accidents only.
std::string digest(std::string_view bytes);

}  // namespace ks
