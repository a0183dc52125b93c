// Small parts that panels share. Text is never taken as a format string.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "core/log.hpp"
#include "timing/statistics.hpp"
#include "ui/landmarks.hpp"
#include "ui/theme.hpp"

namespace ks::ui {

void text(std::string_view words, ImU32 tint = color::text);
void wrapped(std::string_view words, ImU32 tint = color::text);
/// Against the right edge of the column or window.
void right_aligned(std::string_view words, ImU32 tint = color::text);
/// A section's title.
void heading(std::string_view words);

/// For the last item, even a disabled one.
void tooltip(std::string_view words);

/// A button that is also the landmark "button/LABEL".
bool button(const char* label, std::string_view help = "", bool enabled = true);
/// A button that shows whether it is on.
bool toggle(const char* label, bool on, std::string_view help = "");
/// A menu entry that is also the landmark "menu/LABEL".
bool menu_item(const char* label, const char* shortcut = nullptr, bool checked = false,
               bool enabled = true);

/// Starts a row with a label on the left; the next widget fills the rest.
void field_label(std::string_view label, std::string_view help = "");

ImU32 level_color(LogLevel level);

/// A square of the colour, followed by the words.
void legend_entry(ImU32 tint, std::string_view words);

/// What fills a bar when these costs are compared. One slow path must not shrink all the others,
/// so its bar is cut short.
double full_bar_us(std::vector<double> costs_us);

/// The stages of a path, side by side from `corner`. `full_us` is what fills `size`.
void stage_bar(std::span<const StageFigures> stages, bool on_cuda, double full_us, ImVec2 corner,
               ImVec2 size);

/// A strip across the window with a message. Buttons go between begin and end, on its right.
/// `button_room` is their width in em.
void begin_banner(const char* id, LogLevel level, std::string_view message, float button_room = 0);
void end_banner();

/// An ImPlot axis formatter for microseconds.
int format_time_tick(double microseconds, char* buffer, int size, void* unused);

/// 12345.6 as "12,346".
std::string with_commas(double value);

}  // namespace ks::ui
