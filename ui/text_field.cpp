#include "ui/text_field.hpp"

#include "ui/fields.hpp"
#include "ui/widgets.hpp"

namespace ks::ui {

bool text_field(const std::string& name, std::string& value, const std::string& hint, float width) {
  constexpr std::size_t room_to_type = 4096;
  std::string typed = value + std::string(room_to_type, '\0');
  ImGui::PushID(name.c_str());
  ImGui::SetNextItemWidth(width);
  ImGui::InputTextWithHint("##text", hint.c_str(), typed.data(), typed.size(),
                           ImGuiInputTextFlags_AutoSelectAll);
  const bool ended = ImGui::IsItemDeactivatedAfterEdit();
  landmark("field", name, value);
  ImGui::PopID();
  typed.erase(typed.find('\0'));
  if (!ended || typed == value) return false;
  value = typed;
  return true;
}

bool text_field(const std::string& name, std::string& value, const std::string& hint, float width,
                std::span<const std::string> examples) {
  bool changed = text_field(name, value, hint, width - ImGui::GetFrameHeight() - 1);
  ImGui::SameLine(0, 1);
  ImGui::SetNextItemWidth(ImGui::GetFrameHeight());
  if (begin_combo("examples of " + name, "", ImGuiComboFlags_PopupAlignLeft)) {
    const auto offer = [&](const std::string& label, const std::string& meaning) {
      if (ImGui::Selectable(label.c_str(), value == meaning) && value != meaning) {
        value = meaning;
        changed = true;
      }
      landmark("example", label);
    };
    offer("(default)", "");
    for (const std::string& example : examples) offer(example, example);
    ImGui::EndCombo();
  }
  return changed;
}

}  // namespace ks::ui
