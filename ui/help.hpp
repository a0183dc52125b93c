#pragma once

#include <span>
#include <string>
#include <utility>

namespace ks::ui {

/// The keys, and what each does. It shows while `open`.
void shortcuts_window(bool& open, std::span<const std::pair<std::string, std::string>> keys);

}  // namespace ks::ui
