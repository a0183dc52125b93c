#pragma once

#include <optional>

#include "ui/file_choice.hpp"

namespace ks::ui {

/// A modal dialog that picks one file, to open or to save. Call open() from anywhere, and draw()
/// in every frame, outside any menu.
///
/// Landmarks: "file/NAME" for a row, "field/file-name" (which has the keyboard at first),
/// "text/folder", "text/file-problem", and the buttons Up, Home, Open or Save, Replace and Cancel.
class FileBrowser {
 public:
  void open(FileRequest request);
  /// Gives the absolute path once, when the user has chosen. Overwriting is confirmed by then.
  std::optional<std::filesystem::path> draw();

 private:
  void enter(const std::filesystem::path& folder);
  void submit(const std::string& name);
  void draw_places();
  void draw_entries(float height);
  void draw_entry(const FolderListing::Entry& entry);
  void draw_name();
  /// Returns whether the user cancelled.
  bool draw_buttons();

  FileRequest request_;
  std::filesystem::path folder_;
  FolderListing listing_;
  std::string name_;
  std::string picked_;  // double-clicked; acted on once the rows are drawn
  FileChoice choice_;
  bool opening_ = false;
  bool everything_ = false;
  bool focus_name_ = false;
  bool scroll_to_top_ = false;
};

}  // namespace ks::ui
