#include "ui/fault_panel.hpp"

#include <fmt/format.h>

#include "ui/viewport.hpp"
#include "ui/widgets.hpp"

namespace ks::ui {

FaultRequest fault_banner(const FaultState& state) {
  const Fault& fault = state.fault;
  std::string message = fault.what + "\n" + fault.advice;
  if (fault.place) {
    message += fmt::format("\n{}:{}: {}", fault.place->file.filename().string(), fault.place->line,
                           fault.place->message);
  }
  const bool searches = state.held && state.offers_search;
  FaultRequest request;
  begin_banner("fault", LogLevel::error, message, searches ? 11.6F : 4.8F);
  if (searches) {
    request.find_line =
        button(state.searching ? "Searching…" : "Find the line",
               state.has_sanitizer ? "Runs the kernel under compute-sanitizer, in another process"
                                   : "Needs compute-sanitizer, from the CUDA Toolkit",
               state.has_sanitizer && !state.searching);
    ImGui::SameLine();
  }
  if (state.held) {
    request.resume = button("Resume", "Runs the kernel again, as it is");
  } else {
    request.close = ImGui::Button("Close");
    landmark("close", "fault");
  }
  end_banner();
  return request;
}

void held_notice(const ViewMapping& mapping, std::string_view kernel, bool is_file) {
  const ImVec2 low = to_imgui(mapping.pane_corner);
  const ImVec2 size = to_imgui({1.0 * mapping.pane.width, 1.0 * mapping.pane.height});
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low, {low.x + size.x, low.y + size.y}, color::backdrop);  // over an old frame
  const auto centered = [&](const std::string& words, float offset, ImU32 tint) {
    const float width = ImGui::CalcTextSize(words.c_str()).x;
    list.AddText(
        {std::round(low.x + (size.x - width) / 2), std::round(low.y + size.y / 2 + offset)}, tint,
        words.c_str());
  };
  centered(is_file ? "Your settings are as you left them. Save a fix, and it runs again."
                   : "Your settings are as you left them. Change what you need to, and resume.",
           em(0.4F), color::muted);
  const float above = -em(1.6F);
  const UseFont font(Font::strong, 1.4F);
  centered(fmt::format("{} is paused", kernel), above, color::text);
}

}  // namespace ks::ui
