#include "ui/landmarks.hpp"

#include <fmt/format.h>

namespace ks::ui {
namespace {

Landmarks* recording = nullptr;

}  // namespace

void record_landmarks(Landmarks* landmarks) {
  recording = landmarks;
}

void landmark(std::string_view kind, std::string_view name, std::string_view text) {
  if (recording == nullptr) return;
  (*recording)[fmt::format("{}/{}", kind, name)] = {ImGui::GetItemRectMin(),
                                                    ImGui::GetItemRectMax(), std::string(text)};
}

}  // namespace ks::ui
