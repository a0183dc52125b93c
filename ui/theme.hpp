#pragma once

#include <imgui.h>

#include "timing/stages.hpp"

namespace ks::ui {

namespace color {
inline constexpr ImU32 backdrop = IM_COL32(13, 15, 19, 255);  // behind the frame
inline constexpr ImU32 panel = IM_COL32(23, 26, 32, 255);
inline constexpr ImU32 raised = IM_COL32(35, 39, 48, 255);
inline constexpr ImU32 hovered = IM_COL32(48, 54, 66, 255);
inline constexpr ImU32 line = IM_COL32(46, 51, 62, 255);
inline constexpr ImU32 text = IM_COL32(224, 228, 235, 255);
inline constexpr ImU32 muted = IM_COL32(142, 151, 167, 255);
inline constexpr ImU32 accent = IM_COL32(94, 208, 160, 255);
inline constexpr ImU32 selected = IM_COL32(33, 71, 63, 255);
inline constexpr ImU32 warning = IM_COL32(242, 184, 84, 255);
inline constexpr ImU32 error = IM_COL32(246, 112, 112, 255);
}  // namespace color

ImU32 stage_color(Stage stage);
ImU32 with_alpha(ImU32 color, float alpha);

enum class Font { regular, strong, code };

/// For a scope. `scale` is relative to the usual size.
class UseFont {
 public:
  explicit UseFont(Font font, float scale = 1);
  UseFont(const UseFont&) = delete;
  UseFont& operator=(const UseFont&) = delete;
  ~UseFont() { ImGui::PopFont(); }
};

void load_fonts();
void apply_theme(float scale);

/// A length in heights of the usual font, which follows the display's scale.
float em(float count);

}  // namespace ks::ui
