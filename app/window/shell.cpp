#include "app/window/shell.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <ranges>

#include "ui/help.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

std::string key_name(ImGuiKeyChord key) {
  if (key == ImGuiKey_None) return "";
  std::string name = ImGui::GetKeyChordName(key);
  for (const auto& [word, sign] : {std::pair{"Period", "."},
                                   {"Equal", "+"},
                                   {"Minus", "-"},
                                   {"LeftBracket", "["},
                                   {"RightBracket", "]"}}) {
    if (name.ends_with(word)) name.replace(name.rfind(word), std::string::npos, sign);
  }
  return name;
}

/// The keys pressed since the last frame, each with the modifiers held at that moment. ImGui's own
/// test uses those at the frame's end, so on a slow frame it takes a quick Ctrl+C for a C.
std::vector<ImGuiKeyChord> pressed_chords(ImGuiKeyChord modifiers) {
  std::vector<ImGuiKeyChord> chords;
  for (const ImGuiInputEvent& event : ImGui::GetCurrentContext()->InputEventsTrail) {
    if (event.Type != ImGuiInputEventType_Key) continue;
    const ImGuiKeyChord key = event.Key.Key;
    if ((key & ImGuiMod_Mask_) != 0) {
      modifiers = event.Key.Down ? modifiers | key : modifiers & ~key;
    } else if (event.Key.Down) {
      chords.push_back(key | modifiers);
    }
  }
  return chords;
}

}  // namespace

Shell::Shell(Workbench& bench, const Features& features) : bench_(bench), features_(features) {
  for (const auto& feature : features) actions_.push_back(feature->actions());
  actions_.push_back(
      {{Menu::help, "Keyboard and mouse", ImGuiKey_F1, [this] { help_open_ = !help_open_; }},
       {Menu::file, "Quit", ImGuiMod_Ctrl | ImGuiKey_Q, [this] { bench_.window().close(); }}});
}

void Shell::each(void (Feature::*draw)()) {
  for_each_feature(bench_, features_, [draw](Feature& feature) { (feature.*draw)(); });
}

/// Each feature's entries are a group.
void Shell::menu_entries(Menu menu) {
  bool first = true;
  for (std::size_t i = 0; i < actions_.size(); ++i) {
    if (std::ranges::count(actions_[i], menu, &Action::menu) == 0) continue;
    if (!std::exchange(first, false)) ImGui::Separator();
    for (const Action& action : actions_[i]) {
      if (action.menu == menu && ui::menu_item(action.label, key_name(action.key).c_str(),
                                               action.checked && action.checked())) {
        guarded(bench_, action.run);
      }
    }
    if (i < features_.size()) guarded(bench_, [&] { features_[i]->draw_menu(menu); });
  }
}

void Shell::menu_bar() {
  for (const auto& [menu, title] : {std::pair{Menu::file, "File"},
                                    {Menu::view, "View"},
                                    {Menu::profile, "Profile"},
                                    {Menu::help, "Help"}}) {
    if (!ImGui::BeginMenu(title)) {
      ui::landmark("menu", title);
      continue;
    }
    menu_entries(menu);
    ImGui::EndMenu();
  }
  each(&Feature::draw_status);
}

void Shell::toolbar() {
  const ui::ToolbarRequest request =
      ui::toolbar({bench_.paused, bench_.window().vsync(), bench_.time,
                   std::max(bench_.renderer().frames() - 1, 0), bench_.viewport.mapping},
                  bench_.view);
  if (request.toggle_pause) bench_.paused = !bench_.paused;
  if (request.step) bench_.step();
  if (request.restart) bench_.restart();
  if (request.toggle_vsync) bench_.window().set_vsync(!bench_.window().vsync());
}

void Shell::center() {
  const GlView* shown = bench_.renderer().view();
  bench_.viewport =
      ui::viewport(bench_.view, (shown != nullptr ? shown->spec : bench_.renderer().spec()).size);
  each(&Feature::draw_over_frame);
}

void Shell::tabs() {
  if (!ImGui::BeginTabBar("tabs", ImGuiTabBarFlags_DrawSelectedOverline)) return;
  const std::string wanted = bench_.tab != shown_tab_ ? bench_.tab : "";
  for (const auto& feature : features_) {
    const char* name = feature->tab();
    if (name == nullptr) continue;
    const bool open =
        ImGui::BeginTabItem(name, nullptr, wanted == name ? ImGuiTabItemFlags_SetSelected : 0);
    ui::landmark("tab", name);
    if (!open) continue;
    bench_.tab = shown_tab_ = name;
    ImGui::BeginChild(name);
    guarded(bench_, [&] { feature->draw_tab(); });
    ImGui::EndChild();
    ImGui::EndTabItem();
  }
  ImGui::EndTabBar();
}

void Shell::run_shortcuts() {
  const std::vector<ImGuiKeyChord> chords =
      pressed_chords(std::exchange(held_modifiers_, ImGui::GetIO().KeyMods));
  if (ImGui::GetIO().WantTextInput || ImGui::GetTopMostPopupModal() != nullptr) return;
  for (const ImGuiKeyChord chord : chords) {
    for (const Action& action : std::views::join(actions_)) {
      if (action.key == chord) guarded(bench_, action.run);
    }
  }
}

void Shell::build() {
  run_shortcuts();
  ui::Panes panes{.menu_bar = [&] { menu_bar(); },
                  .banners = [&] { each(&Feature::draw_banners); },
                  .left = [&] { each(&Feature::draw_sidebar); },
                  .toolbar = [&] { toolbar(); },
                  .center = [&] { center(); },
                  .bottom = [&] { tabs(); }};
  if (std::ranges::any_of(features_, &Feature::has_right_pane)) {
    panes.right = [&] { each(&Feature::draw_right_pane); };
  }
  ui::draw_panes(bench_.layout, panes);
  each(&Feature::draw_windows);

  if (!bench_.notice().empty()) {
    ui::toast(bench_.viewport.mapping, bench_.notice());
    bench_.wake();
  }
  if (!help_open_) return;
  std::vector<std::pair<std::string, std::string>> keys;
  for (const Action& action : std::views::join(actions_)) {
    if (action.key != ImGuiKey_None) keys.emplace_back(key_name(action.key), action.label);
  }
  ui::shortcuts_window(help_open_, keys);
}

}  // namespace ks
