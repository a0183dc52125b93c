#pragma once

#include <imgui.h>

#include <string_view>

namespace ks::ui {

/// A box as high as what it holds, with a stripe of `tint` down its left side unless that is 0.
void begin_card(const char* id, ImU32 tint = 0, ImU32 fill = 0);
void end_card();

/// Wrapped text in the code font, in a dark card. It is the landmark "code/ID".
void code_card(const char* id, std::string_view code, ImU32 tint = 0);

}  // namespace ks::ui
