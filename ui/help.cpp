#include "ui/help.hpp"

#include "ui/widgets.hpp"

namespace ks::ui {

void shortcuts_window(bool& open, std::span<const std::pair<std::string, std::string>> keys) {
  if (!open) return;
  ImGui::SetNextWindowPos(ImGui::GetMainViewport()->GetCenter(), ImGuiCond_Appearing, {0.5F, 0.5F});
  ImGui::Begin("Keyboard and mouse", &open,
               ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoCollapse);
  const auto row = [](const std::string& key, const std::string& action) {
    text(key, color::accent);
    ImGui::SameLine(em(10));
    text(action);
    landmark("shortcut", key, action);
  };
  for (const auto& [key, action] : keys) row(key, action);
  ImGui::Separator();
  row("Wheel", "Zoom about the pointer");
  row("Drag", "Pan");
  row("Right button", "The kernel's mouse, over the frame");
  row("Ctrl+click", "Type a value into a slider");
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) open = false;
  ImGui::End();
}

}  // namespace ks::ui
