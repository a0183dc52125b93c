// What the file browser decides, apart from how it looks.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ks::ui {

struct FileRequest {
  std::string title;
  bool save = false;
  /// The files listed, such as {".cu", ".cuh"}, in lower case; none lists all. When saving, a name
  /// without an extension gets the first.
  std::vector<std::string> extensions;
  /// A folder to start in, or a file to suggest. Empty: where the browser last was.
  std::filesystem::path start;
  bool may_replace = true;  // when saving, and once the user has agreed
};

/// A listing stops here. Any other file can still be typed.
inline constexpr std::size_t max_listed_files = 100'000;

struct FolderListing {
  struct Entry {
    std::string name;
    bool is_folder = false;
  };
  std::vector<Entry> entries;  // folders first, and "frame2" before "frame10"
  std::string problem;         // why it is not complete
};

/// Folders, and files with one of `extensions`. With `everything`, all names, hidden ones too.
FolderListing list_folder(const std::filesystem::path& folder,
                          std::span<const std::string> extensions, bool everything,
                          std::size_t limit = max_listed_files);

/// What a name means, once it is typed or picked in a folder.
struct FileChoice {
  enum class Kind { refuse, enter_folder, confirm_overwrite, accept };
  Kind kind = Kind::refuse;
  std::filesystem::path path;  // absolute
  std::string problem;         // of a refusal
};

FileChoice choose_file(const FileRequest& request, const std::filesystem::path& folder,
                       const std::string& name);

std::filesystem::path home_folder();

/// A name on one line: control characters become "?".
std::string printable(std::string_view name);

}  // namespace ks::ui
