#include "ui/timings_panel.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <numeric>

#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

bool shows(const TimingsView& view, Stage stage) {
  return view.everything || belongs_to_path(stage) || stage == Stage::inspect;
}

void label_changes(const FrameHistory& history, double first_x, double top) {
  ImDrawList& list = *ImPlot::GetPlotDrawList();
  ImPlot::PushPlotClipRect();
  float free_from = 0;
  for (std::size_t i = 0; i < history.points().size(); ++i) {
    const std::string& label = history.points()[i].label;
    if (label.empty()) continue;
    const ImVec2 at = ImPlot::PlotToPixels(first_x + static_cast<double>(i), top);
    list.AddLine(at, {at.x, at.y + ImPlot::GetPlotSize().y}, with_alpha(color::text, 0.35F));
    if (at.x < free_from) continue;
    list.AddText({at.x + em(0.25F), at.y + em(0.15F)}, color::text, label.c_str());
    free_from = at.x + ImGui::CalcTextSize(label.c_str()).x + em(0.5F);
  }
  ImPlot::PopPlotClipRect();
}

void history_plot(const FrameHistory& history, const TimingsView& view, ImVec2 size) {
  const auto& points = history.points();
  const auto time_of = [&](const FrameHistory::Point& point, Stage stage) {
    const auto& times = view.gpu ? point.gpu_us : point.cpu_us;
    return shows(view, stage) ? times.at(static_cast<std::size_t>(stage)) : 0;
  };
  std::vector<double> xs(points.size());
  const auto first_x = static_cast<double>(FrameHistory::max_points - points.size());
  std::iota(xs.begin(), xs.end(), first_x);
  std::vector<double> totals;
  for (const auto& point : points) {
    totals.push_back(0);
    for (const StageInfo& info : all_stages()) totals.back() += time_of(point, info.stage);
  }
  const Percentiles usual = percentiles(totals);
  const double top = std::max(std::min(usual.p99 * 1.15, usual.median * 3) * 1.15,
                              1.0);  // a spike must not flatten the rest

  if (!ImPlot::BeginPlot("##history", size, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs)) return;
  ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoDecorations,
                    points.empty() ? ImPlotAxisFlags_NoDecorations : 0);
  ImPlot::SetupAxesLimits(0, FrameHistory::max_points - 1, 0, top, ImPlotCond_Always);
  ImPlot::SetupAxisFormat(ImAxis_Y1, format_time_tick);
  std::vector<double> low(points.size());
  for (const StageInfo& info : all_stages()) {
    std::vector<double> high = low;
    for (std::size_t i = 0; i < points.size(); ++i) {
      high[i] += time_of(points[i], info.stage);
    }
    if (high == low) continue;
    ImPlot::SetNextFillStyle(ImGui::ColorConvertU32ToFloat4(stage_color(info.stage)), 0.9F);
    ImPlot::PlotShaded(info.name, xs.data(), low.data(), high.data(), static_cast<int>(xs.size()));
    low = std::move(high);
  }
  label_changes(history, first_x, top);
  if (points.size() < 2) {
    ImPlot::PushStyleColor(ImPlotCol_InlayText, color::muted);
    ImPlot::PlotText("The history grows as frames run", FrameHistory::max_points / 2.0, top / 2);
    ImPlot::PopStyleColor();
  }
  ImPlot::EndPlot();
}

void lane_span(const Span& span, ImVec2 low, ImVec2 high) {
  ImDrawList& list = *ImGui::GetWindowDrawList();
  high.x = std::max(high.x, low.x + 1.5F);
  list.AddRectFilled(low, high, stage_color(span.stage));
  const std::string name = span.label.empty() ? stage_info(span.stage).name : span.label;
  if (ImGui::CalcTextSize(name.c_str()).x + em(0.5F) < high.x - low.x) {
    const bool dim = span.stage == Stage::swap || span.stage == Stage::wait;
    list.AddText({low.x + em(0.25F), low.y + em(0.1F)}, dim ? color::text : color::backdrop,
                 name.c_str());
  }
  if (ImGui::IsWindowHovered() &&
      ImGui::IsMouseHoveringRect({low.x - 1, low.y}, {high.x + 1, high.y})) {
    ImGui::SetTooltip("%s: %s", name.c_str(), format_time(span.end_us - span.begin_us).c_str());
  }
}

/// One frame, as three lanes on one clock.
void lanes(const FrameTiming& frame, const TimingsView& view, bool on_cuda, float row_height) {
  const UseFont font(Font::regular, 0.86F);
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  const float left = corner.x + em(3);
  const float width = ImGui::GetContentRegionAvail().x - em(3);
  double length_us = 1;
  for (const Span& span : frame.spans) {
    if (shows(view, span.stage)) length_us = std::max(length_us, span.end_us - frame.begin_us);
  }
  const auto x_of = [&](double time) {
    return left +
           width * static_cast<float>(std::clamp((time - frame.begin_us) / length_us, 0.0, 1.0));
  };
  ImDrawList& list = *ImGui::GetWindowDrawList();
  float y = corner.y;
  const bool in_vulkan = std::ranges::count(frame.spans, Lane::vulkan, &Span::lane) > 0;
  const auto kernels =
      in_vulkan ? std::pair{Lane::vulkan, "Vulkan"} : std::pair{Lane::cuda, "CUDA"};
  for (const auto& [lane, name] : {std::pair{Lane::cpu, "CPU"}, kernels, {Lane::gl, "GL"}}) {
    const float bottom = y + row_height - em(0.15F);
    list.AddText({corner.x, y + em(0.1F)}, color::muted, name);
    list.AddRectFilled({left, y}, {left + width, bottom}, color::backdrop);
    if (lane == Lane::cuda && !on_cuda) {
      list.AddText({left + em(0.25F), y + em(0.1F)}, color::muted, "not in use");
    }
    for (const Span& span : frame.spans) {
      if (span.lane != lane || span.begin_us >= frame.begin_us + length_us) continue;
      lane_span(span, {x_of(span.begin_us), y}, {x_of(span.end_us), bottom});
    }
    y += row_height;
  }
  ImGui::Dummy({width, y - corner.y - ImGui::GetStyle().ItemSpacing.y});
  std::string caption = "one frame, " + format_time(length_us);
  if (width > em(17)) {
    caption +=
        view.everything ? " from its start to its last work" : " from its start until it is drawn";
  }
  right_aligned(caption, color::muted);
}

void time_cells(const Percentiles& time) {
  for (const double* value : {&time.median, &time.p95, &time.p99}) {
    if (!ImGui::TableNextColumn()) continue;
    const bool occurs = time.p99 > 0;
    right_aligned(occurs ? format_time(*value) : "·",
                  occurs && value == &time.median ? color::text : color::muted);
  }
}

void stage_table(const TimingSummary& summary) {
  const UseFont font(Font::regular, 0.93F);
  ImGui::PushStyleVar(ImGuiStyleVar_CellPadding, {em(0.25F), em(0.08F)});
  const bool narrow = ImGui::GetContentRegionAvail().x < em(28);
  const bool has_only_medians = ImGui::GetContentRegionAvail().x < em(20);
  if (ImGui::BeginTable("stages", 7, ImGuiTableFlags_RowBg | ImGuiTableFlags_ScrollY)) {
    ImGui::TableSetupColumn("", ImGuiTableColumnFlags_WidthFixed, em(5.4F));
    for (int column = 0; column < 6; ++column) {
      const bool is_left_out = (narrow && column % 3 == 1) || (has_only_medians && column % 3 == 2);
      ImGui::TableSetupColumn("", is_left_out ? ImGuiTableColumnFlags_Disabled : 0);
    }
    ImGui::TableSetupScrollFreeze(0, 1);
    ImGui::TableNextColumn();
    text("medians", color::muted);
    for (const char* title : {"GPU", "p95", "p99", "CPU", "p95", "p99"}) {
      ImGui::TableNextColumn();
      right_aligned(title, title[0] == 'p' ? color::muted : color::text);
    }
    for (const StageFigures& stage : summary.stages) {
      ImGui::TableNextColumn();
      legend_entry(stage_color(stage.stage), stage_info(stage.stage).name);
      landmark("stage", stage_info(stage.stage).name);
      tooltip(stage_info(stage.stage).explanation);
      time_cells(stage.gpu_us);
      time_cells(stage.cpu_us);
      if (stage.stage != Stage::kernel || summary.passes.size() < 2) continue;
      for (const PassFigures& pass : summary.passes) {
        ImGui::TableNextColumn();
        text("     " + pass.name, color::muted);
        tooltip(pass.name);
        time_cells(pass.gpu_us);
        time_cells(pass.cpu_us);
      }
    }
    ImGui::TableNextColumn();
    text("whole frame");
    tooltip("From the start of one frame to the start of the next");
    time_cells({});
    time_cells(summary.frame_us);
    ImGui::EndTable();
  }
  ImGui::PopStyleVar();
}

std::string bandwidth_text(const TimingSummary& summary, bool on_cuda) {
  if (!on_cuda) return fmt::format("CPU kernel {:.3f} GB/s", summary.kernel_gb_per_s);
  std::string words = fmt::format("kernel {} GB/s", with_commas(summary.kernel_gb_per_s));
  if (summary.limit_gb_per_s > 0) {
    words += fmt::format(" of {}", with_commas(summary.limit_gb_per_s));
  }
  return words;
}

}  // namespace

void timings_panel(const TimingSummary& summary, const FrameHistory& history, bool on_cuda,
                   bool vsync, TimingsView& view) {
  if (summary.sample.spans.empty()) {
    return empty_state("No frame has been timed yet",
                       "Every stage's time shows here once the kernel runs.");
  }
  {
    const UseFont font(Font::strong);
    wrapped(summary.verdict);
    landmark("text", "verdict", summary.verdict);
  }
  const float room = ImGui::GetContentRegionAvail().x;
  const float table_width = em(room < em(36) ? 15 : room < em(56) ? 22 : 31);
  ImGui::BeginChild("charts", {std::max(room - table_width, room * 0.4F), 0}, 0,
                    ImGuiWindowFlags_NoScrollbar);
  if (toggle("GPU", view.gpu, "Plot the time that each stage takes on the GPU")) view.gpu = true;
  ImGui::SameLine(0, em(0.25F));
  if (toggle("CPU", !view.gpu, "Plot the time that each stage takes on the CPU")) view.gpu = false;
  ImGui::SameLine();
  if (toggle("All stages", view.everything, "Also plot the wait, the panels and the swap")) {
    view.everything = !view.everything;
  }
  ImGui::SameLine();
  std::string note = bandwidth_text(summary, on_cuda);
  if (ImGui::GetContentRegionAvail().x > em(17)) note += vsync ? "  ·  vsync on" : "  ·  vsync off";
  if (ImGui::GetContentRegionAvail().x < ImGui::CalcTextSize(note.c_str()).x) note.clear();
  if (summary.kernel_gb_per_s <= 0) note.clear();  // a watched program's traffic is not known
  right_aligned(note, color::muted);
  tooltip(
      "The frame's bytes, and the input's, over the kernel's time; beside it, what a large copy "
      "reaches on this card. A frame that fits the cache can pass that.");
  const float row_height = em(1.2F);
  history_plot(history, view,
               {-1, std::max(ImGui::GetContentRegionAvail().y - 3 * row_height - em(1.3F), em(3))});
  lanes(summary.sample, view, on_cuda, row_height);
  ImGui::EndChild();
  ImGui::SameLine(0, em(1));
  stage_table(summary);
}

}  // namespace ks::ui
