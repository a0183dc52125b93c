#include "benchmarks/chart.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ks {
namespace {

constexpr int row_height = 24;
constexpr int top = 66;
constexpr double longest_bar = 290;

std::string label(double x, int y, const std::string& words, const char* style = "") {
  return fmt::format("<text x='{:.0f}' y='{}' {}>{}</text>\n", x, y, style, words);
}

const char* bar_color(const std::string& name) {
  if (name.starts_with("textbook")) return "#5b6579";
  return name == "external" ? "#5ed0a0" : "#3f8f76";
}

}  // namespace

std::string chart_svg(std::span<const ChartRow> rows, const std::string& card) {
  const double slowest_us = std::ranges::max(rows, {}, &ChartRow::full_us).full_us;
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='830' height='{}' font-family='sans-serif' "
      "font-size='13' fill='#e0e4eb'>\n<rect width='100%' height='100%' rx='8' fill='#171a20'/>\n",
      top + row_height * rows.size() + 12);
  svg +=
      label(16, 26,
            fmt::format("Microseconds for a 1920x1080 RGBA8 frame on an {}; lower is better", card),
            "font-weight='bold'");
  const auto column = [&](int left, const char* title, double ChartRow::* time) {
    svg += label(left, top - 10, title, "fill='#8e97a7'");
    int y = top;
    for (const ChartRow& row : rows) {
      const double width = row.*time / slowest_us * longest_bar;
      svg += fmt::format("<rect x='{}' y='{}' width='{:.1f}' height='17' rx='2' fill='{}'/>\n",
                         left, y, width, bar_color(row.name));
      svg += label(left + width + 6, y + 13, fmt::format("{:.0f}", row.*time));
      y += row_height;
    }
  };
  column(140, "drawn at full size", &ChartRow::full_us);
  column(500, "drawn to 256x144: the path alone", &ChartRow::small_us);
  for (int y = top; const ChartRow& row : rows) {
    svg += label(16, y + 13, row.name);
    y += row_height;
  }
  return svg + "</svg>\n";
}

}  // namespace ks
