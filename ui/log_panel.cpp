#include "ui/log_panel.hpp"

#include <fmt/format.h>

#include "ui/widgets.hpp"

namespace ks::ui {

bool log_panel(const std::deque<LogLine>& lines) {
  if (button("Copy")) {
    std::string all;
    for (const LogLine& line : lines) all += line.text + "\n";
    ImGui::SetClipboardText(all.c_str());
  }
  ImGui::SameLine();
  const bool clear = button("Clear");

  ImGui::BeginChild("lines", {}, 0, ImGuiWindowFlags_HorizontalScrollbar);
  {
    const UseFont font(Font::code);
    ImGuiListClipper visible;
    for (visible.Begin(static_cast<int>(lines.size())); visible.Step();) {
      for (int i = visible.DisplayStart; i < visible.DisplayEnd; ++i) {
        const LogLine& line = lines[i];
        text(fmt::format("{:8.2f}", line.seconds), color::muted);
        ImGui::SameLine();
        text(line.text, line.level == LogLevel::info ? color::text : level_color(line.level));
        landmark("log", line.text);
      }
    }
    if (ImGui::GetScrollY() >= ImGui::GetScrollMaxY()) ImGui::SetScrollHereY(1);
  }
  ImGui::EndChild();
  return clear;
}

}  // namespace ks::ui
