#include "ui/input_panel.hpp"

#include <fmt/format.h>

#include "ui/file_choice.hpp"
#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

std::string short_name(const std::string& file) {
  return printable(std::filesystem::path(file).filename().string());
}

const char* type_name(SampleType type) {
  if (type == SampleType::uint8) return "uint8";
  if (type == SampleType::uint16) return "uint16";
  return type == SampleType::float16 ? "float16" : "float32";
}

std::string describe(const Image& image) {
  constexpr std::array layouts{"grey", "grey and alpha", "RGB", "RGBA"};
  return fmt::format("{}  ·  {}  ·  {}", to_string(image.size), layouts.at(image.channels - 1),
                     type_name(image.type));
}

}  // namespace

std::optional<std::string> recent_inputs_menu(std::span<const std::string> files) {
  std::optional<std::string> chosen;
  for (const std::string& file : files) {
    ImGui::PushID(file.c_str());
    if (ImGui::Selectable("##recent")) chosen = file;
    landmark("recent", short_name(file));
    tooltip(printable(file));
    ImGui::SameLine(0, 0);
    text(short_name(file));
    ImGui::PopID();
  }
  return chosen;
}

InputRequest input_panel(const InputFacts& facts) {
  InputRequest request;
  const bool given = !facts.file.empty();
  if (given) {
    text(short_name(facts.file));
    landmark("text", "input", short_name(facts.file));
    tooltip(printable(facts.file));
  }
  if (facts.loading || facts.image != nullptr) {
    const std::string words = facts.loading ? "Loading…"
                              : given       ? describe(*facts.image)
                                            : "A built-in cone, " + to_string(facts.image->size);
    text(words, color::muted);
    landmark("text", "input facts", words);
  }
  if (given && !facts.kernel_reads_it) text("This kernel does not read it.", color::muted);

  request.browse =
      button("Image…", "Opens an image (Ctrl+I). You can also drop one on the window.");
  ImGui::SameLine(0, em(0.25F));
  if (button("Recent", "", !facts.recent.empty())) ImGui::OpenPopup("recent inputs");
  if (ImGui::BeginPopup("recent inputs")) {
    request.open = recent_inputs_menu(facts.recent);
    ImGui::EndPopup();
  }
  ImGui::SameLine(0, em(0.25F));
  ImGui::PushID("input");
  ImGui::BeginDisabled(!given);
  request.clear = ImGui::Button("Clear");
  ImGui::EndDisabled();
  landmark("button", "Clear the input");
  ImGui::PopID();
  return request;
}

}  // namespace ks::ui
