#include "ui/tune_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

/// Green for the best time, through amber, to red at twice that.
ImU32 heat(double ratio) {
  const auto t = static_cast<float>(std::sqrt(std::clamp(std::log2(ratio), 0.0, 1.0)));
  return ImColor::HSV(0.43F * (1 - t), 0.6F, 0.45F - 0.07F * t);
}

/// Returns whether it was clicked.
bool cell(const TuneVariant& variant, const TuneVariant& best, bool in_use) {
  if (!variant.rejected.empty()) {
    right_aligned("rejected", color::muted);
    tooltip("Rejected: " + variant.rejected);
    return false;
  }
  ImGui::TableSetBgColor(ImGuiTableBgTarget_CellBg, heat(variant.kernel_us / best.kernel_us));
  ImGui::PushID(&variant);
  ImGui::PushStyleVar(ImGuiStyleVar_SelectableTextAlign, {1, 0});
  const bool clicked = ImGui::Selectable(format_time(variant.kernel_us).c_str());
  ImGui::PopStyleVar();
  ImGui::PopID();
  if (in_use) {
    ImGui::GetWindowDrawList()->AddRect(ImGui::GetItemRectMin(), ImGui::GetItemRectMax(),
                                        color::text);
  }
  landmark("variant", describe(variant.shape));
  tooltip(fmt::format("{}: {:.2f}× the best time. Click to use it.", describe(variant.shape),
                      variant.kernel_us / best.kernel_us));
  return clicked;
}

/// The panel is wide and low, so block shapes go across.
std::optional<LaunchShape> heat_map(const TuneReport& report, const LaunchShape& in_use) {
  const UseFont font(Font::regular, 0.93F);
  std::optional<LaunchShape> clicked;
  const std::size_t counts = report.pixels_per_thread.size();
  if (!ImGui::BeginTable("variants", static_cast<int>(report.blocks.size()) + 1,
                         ImGuiTableFlags_SizingStretchSame | ImGuiTableFlags_ScrollY |
                             ImGuiTableFlags_PadOuterX)) {
    return clicked;
  }
  ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, em(5));
  const auto row = [&](const std::string& title, std::size_t count_index, const auto& draw) {
    ImGui::TableNextColumn();
    text(title, color::muted);
    for (std::size_t index = count_index; index < report.blocks.size() * counts; index += counts) {
      ImGui::TableNextColumn();
      if (index < report.variants.size()) draw(report.variants[index]);
    }
  };
  row("block", 0, [](const TuneVariant& v) { right_aligned(to_string(*v.shape.block)); });
  for (std::size_t i = 0; i < counts; ++i) {
    row(fmt::format("{} a thread", report.pixels_per_thread[i]), i, [&](const TuneVariant& v) {
      if (cell(v, report.best(), v.shape == in_use)) clicked = v.shape;
    });
  }
  row("registers", 0, [](const TuneVariant& v) {
    right_aligned(fmt::to_string(v.resources.registers), color::muted);
  });
  row("occupancy", 0, [](const TuneVariant& v) {
    right_aligned(fmt::format("{:.0f}%", v.resources.occupancy * 100), color::muted);
  });
  ImGui::EndTable();
  return clicked;
}

}  // namespace

std::string describe(const LaunchShape& shape) {
  if (shape == LaunchShape{}) return "the default";
  std::string words = shape.block ? to_string(*shape.block) : "the default block";
  if (shape.pixels_per_thread) words += fmt::format(", {} a thread", *shape.pixels_per_thread);
  return words;
}

TuneRequest tune_panel(const TuneReport* report, const LaunchShape& in_use,
                       const std::optional<Progress>& progress,
                       const std::optional<std::string>& why_not) {
  TuneRequest request;
  if (progress) {
    request.cancel = progress_row(*progress);
  } else {
    request.start =
        main_button("Tune", "Times every launch shape on this path, and uses the best", !why_not);
    ImGui::SameLine();
    if (button("Use the default", "", in_use != LaunchShape{})) request.use = LaunchShape{};
    ImGui::SameLine();
    std::string status = why_not ? fmt::format("Nothing to tune: {}.", *why_not)
                                 : fmt::format("In use: {}.", describe(in_use));
    if (report != nullptr) {
      status += fmt::format(" The best took {}, and the shape before tuning {}.",
                            format_time(report->best().kernel_us),
                            format_time(report->current.kernel_us));
    }
    wrapped(status, color::muted);
    landmark("text", "tune", status);
  }
  if (report == nullptr) {
    empty_state("Which launch shape is fastest?",
                "Tune sweeps the block's shape and the pixels that each thread takes, for this "
                "kernel and path. "
                "A shape that changes the pixels is rejected.");
  } else if (const auto shape = heat_map(*report, in_use)) {
    request.use = shape;
  }
  return request;
}

}  // namespace ks::ui
