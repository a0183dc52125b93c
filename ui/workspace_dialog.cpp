#include "ui/workspace_dialog.hpp"

#include "ui/file_choice.hpp"
#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

void item(const char* name, std::string_view lead, std::string_view value, ImU32 tint) {
  text(lead, color::muted);
  const UseFont font(Font::code);
  wrapped(printable(value), tint);
  landmark("text", name, value);
  ImGui::Spacing();
}

}  // namespace

std::optional<bool> ask_about_workspace(std::string_view file, std::string_view kernel,
                                        std::string_view options) {
  constexpr const char* title = "Open this workspace?";
  if (!ImGui::IsPopupOpen(title)) ImGui::OpenPopup(title);
  const ImGuiViewport& screen = *ImGui::GetMainViewport();
  ImGui::SetNextWindowPos(screen.GetCenter(), ImGuiCond_Always, {0.5F, 0.5F});
  ImGui::SetNextWindowSizeConstraints({em(36), 0}, {em(36), screen.Size.y});
  if (!ImGui::BeginPopupModal(title, nullptr, ImGuiWindowFlags_AlwaysAutoResize)) return {};
  item("workspace", "The workspace", file, color::text);
  item("workspace-kernel", "would compile and run", kernel, color::warning);
  if (!options.empty()) item("workspace-options", "with the options", options, color::warning);
  wrapped("A kernel is code, and can do whatever you can. Go on only if you trust it.");
  ImGui::Spacing();

  std::optional<bool> answer;
  if (main_button("Compile and open")) answer = true;
  ImGui::SameLine();
  if (button("Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape)) answer = false;
  if (answer) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
  return answer;
}

}  // namespace ks::ui
