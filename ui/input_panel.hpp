#pragma once

#include <optional>
#include <span>
#include <string>

#include "image/image.hpp"

namespace ks::ui {

struct InputFacts {
  std::string file;              // empty where none is given
  const Image* image = nullptr;  // null where there is none
  bool loading = false;
  bool kernel_reads_it = false;
  std::span<const std::string> recent;
};

struct InputRequest {
  bool browse = false;
  bool clear = false;
  std::optional<std::string> open;
};

InputRequest input_panel(const InputFacts& facts);

/// Menu entries for the files. Returns the one that was chosen.
std::optional<std::string> recent_inputs_menu(std::span<const std::string> files);

}  // namespace ks::ui
