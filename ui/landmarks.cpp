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
  const auto box = [](ImVec2 low, ImVec2 high) { return ImVec4{low.x, low.y, high.x, high.y}; };
  const ImDrawList& pane = *ImGui::GetWindowDrawList();
  (*recording)[fmt::format("{}/{}", kind, name)] = {
      box(ImGui::GetItemRectMin(), ImGui::GetItemRectMax()),
      box(pane.GetClipRectMin(), pane.GetClipRectMax()), std::string(text)};
}

}  // namespace ks::ui
