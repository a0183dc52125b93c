#pragma once

#include <span>
#include <string>
#include <utility>

namespace ks::ui {

/// The keys, and what each does. It shows while `open`.
void shortcuts_window(bool& open, std::span<const std::pair<std::string, std::string>> keys);

/// What a newcomer could try, in the corner of the current pane. Returns whether it was closed.
bool hints_card();

}  // namespace ks::ui
