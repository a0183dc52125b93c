#include "ui/cards.hpp"

#include "ui/widgets.hpp"

namespace ks::ui {

void begin_card(const char* id, ImU32 tint, ImU32 fill) {
  const float rounding = em(0.3F);
  ImGui::PushStyleColor(ImGuiCol_ChildBg, fill != 0 ? fill : with_alpha(color::raised, 0.6F));
  ImGui::PushStyleVar(ImGuiStyleVar_ChildRounding, rounding);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {em(0.8F), em(0.4F)});
  ImGui::BeginChild(id, {}, ImGuiChildFlags_AutoResizeY | ImGuiChildFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleVar(2);
  ImGui::PopStyleColor();
  const ImVec2 corner = ImGui::GetWindowPos();
  ImGui::GetWindowDrawList()->AddRectFilled(
      corner, {corner.x + em(0.2F), corner.y + ImGui::GetWindowHeight()}, tint, rounding,
      ImDrawFlags_RoundCornersLeft);
}

void end_card() {
  ImGui::EndChild();
}

void code_card(const char* id, std::string_view code, ImU32 tint) {
  begin_card(id, tint, color::backdrop);
  {
    const UseFont font(Font::code);
    wrapped(code);
    landmark("code", id, code);
  }
  end_card();
}

}  // namespace ks::ui
