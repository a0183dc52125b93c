#include "ui/kernel_panel.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

bool edit_choice(const Control& control, ControlValue& value) {
  const auto chosen = std::ranges::find(control.choices, value[0], &Control::Choice::value);
  if (!ImGui::BeginCombo("##value", chosen != control.choices.end() ? chosen->name.c_str() : "")) {
    return false;
  }
  bool changed = false;
  for (const Control::Choice& choice : control.choices) {
    if (ImGui::Selectable(choice.name.c_str(), choice.value == value[0])) {
      value[0] = choice.value;
      changed = true;
    }
    landmark("choice", choice.name);
  }
  ImGui::EndCombo();
  return changed;
}

bool edit_color(const Control& control, ControlValue& value) {
  std::array<float, 4> rgba{};
  std::ranges::copy(value, rgba.begin());
  constexpr ImGuiColorEditFlags flags = ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR;
  const bool changed = control.components == 4 ? ImGui::ColorEdit4("##value", rgba.data(), flags)
                                               : ImGui::ColorEdit3("##value", rgba.data(), flags);
  if (changed) std::ranges::copy(rgba, value.begin());
  return changed;
}

bool edit_numbers(const Control& control, ControlValue& value) {
  const bool whole = control.scalar != Scalar::float32 && control.scalar != Scalar::float64;
  const char* format = whole ? "%.0f" : "%.5g";
  if (!control.range) {
    const auto speed =
        static_cast<float>(std::max(std::abs(value[0]) * 0.005, whole ? 0.2 : 0.002));
    return ImGui::DragScalarN("##value", ImGuiDataType_Double, value.data(), control.components,
                              speed, nullptr, nullptr, format);
  }
  return ImGui::SliderScalarN("##value", ImGuiDataType_Double, value.data(), control.components,
                              &control.range->low, &control.range->high, format,
                              control.logarithmic ? ImGuiSliderFlags_Logarithmic : 0);
}

bool edit(const Control& control, ControlValue& value) {
  if (!control.choices.empty()) return edit_choice(control, value);
  if (control.scalar == Scalar::boolean) {
    bool on = value[0] != 0;
    const bool changed = ImGui::Checkbox("##value", &on);
    value[0] = on ? 1 : 0;
    return changed;
  }
  if (control.color && control.components >= 3 && control.scalar == Scalar::float32) {
    return edit_color(control, value);
  }
  return edit_numbers(control, value);
}

}  // namespace

std::optional<std::string> kernel_list(std::span<const KernelEntry> entries,
                                       std::string_view chosen) {
  std::optional<std::string> clicked;
  const float gap = em(0.27F);
  const float room = ImGui::GetContentRegionAvail().x;
  const int columns = std::max(1, static_cast<int>(room / em(8)));
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {gap, gap});
  ImGui::PushStyleVar(ImGuiStyleVar_ButtonTextAlign, {0, 0.5F});
  for (int i = 0; i < std::ssize(entries); ++i) {
    const KernelEntry& entry = entries[i];
    if (i % columns != 0) ImGui::SameLine();
    ImGui::PushID(i);
    ImGui::PushStyleColor(ImGuiCol_Button,
                          entry.kernel == chosen ? color::selected : color::raised);
    if (ImGui::Button(entry.label.c_str(), {(room + gap) / columns - gap, 0}))
      clicked = entry.kernel;
    ImGui::PopStyleColor();
    ImGui::PopID();
    landmark("kernel", entry.label);
    tooltip(entry.summary);
  }
  ImGui::PopStyleVar(2);
  return clicked;
}

bool controls_panel(const ControlSchema& schema, ControlTexts& values) {
  if (schema.controls.empty()) text("This kernel has none.", color::muted);
  const ControlTexts before = values;
  const ControlTexts valid = keep_valid(schema, values);
  for (const Control& control : schema.controls) {
    ImGui::PushID(control.name.c_str());
    const std::string help =
        fmt::format("{}{}Ctrl+click to type a value. Right-click the name to reset it.",
                    control.help, control.help.empty() ? "" : "\n");
    field_label(control.name, help);
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) values.erase(control.name);
    ControlValue value = control_value(control, valid);
    if (edit(control, value)) {
      // A typed value that the type cannot hold leaves the old one.
      for (auto& [name, typed] :
           keep_valid(schema, {{control.name, format_control(control, value)}})) {
        values[name] = std::move(typed);
      }
    }
    landmark("control", control.name);
    ImGui::PopID();
  }
  return values != before;
}

}  // namespace ks::ui
