#include "ui/panes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "ui/widgets.hpp"

namespace ks::ui {
namespace {

constexpr float smallest_em = 6;

struct Box {
  float left, top, right, bottom;
};

void pane(const char* name, Box box, ImU32 background, ImVec2 padding,
          const std::function<void()>& contents, ImGuiWindowFlags flags = 0) {
  ImGui::SetCursorScreenPos({box.left, box.top});
  ImGui::PushStyleColor(ImGuiCol_ChildBg, background);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, padding);
  ImGui::BeginChild(name,
                    {std::max(box.right - box.left, 1.0F), std::max(box.bottom - box.top, 1.0F)},
                    ImGuiChildFlags_AlwaysUseWindowPadding, flags);
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
  contents();
  ImGui::EndChild();
}

/// The strip between two panes. Returns the mouse's position while it is dragged.
std::optional<ImVec2> splitter(const char* name, Box box) {
  const bool upright = box.bottom - box.top > box.right - box.left;
  ImGui::SetCursorScreenPos({box.left, box.top});
  ImGui::InvisibleButton(
      name, {std::max(box.right - box.left, 1.0F), std::max(box.bottom - box.top, 1.0F)});
  landmark("splitter", name);
  const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
  if (lit) ImGui::SetMouseCursor(upright ? ImGuiMouseCursor_ResizeEW : ImGuiMouseCursor_ResizeNS);
  ImGui::GetWindowDrawList()->AddRectFilled({box.left, box.top}, {box.right, box.bottom},
                                            lit ? color::selected : color::backdrop);
  if (!ImGui::IsItemActive() || !ImGui::IsMouseDragging(ImGuiMouseButton_Left, 1)) {
    return std::nullopt;
  }
  return ImGui::GetMousePos();
}

/// A pane's size in pixels, held to a share of what there is.
float fitted(float size_em, float room, float share) {
  return std::round(std::min(em(std::max(size_em, smallest_em)), room * share));
}

void draw_body(Layout& layout, const Panes& panes, Box all) {
  const float gap = std::round(em(0.27F));
  const ImVec2 padding = ImGui::GetStyle().WindowPadding;
  const float left = all.left + fitted(layout.left, all.right - all.left, 0.35F);
  const float right =
      all.right - (panes.right ? fitted(layout.right, all.right - all.left, 0.3F) + gap : 0);
  // Until the user drags it, the bottom pane leaves a low window's larger half to the frame.
  const float most = layout.bottom == Layout().bottom ? 0.47F : 0.75F;
  const float bottom = all.bottom - fitted(layout.bottom, all.bottom - all.top, most);
  const float toolbar = all.top + std::round(ImGui::GetFrameHeight() + em(0.8F));
  constexpr ImGuiWindowFlags fixed =
      ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse;

  pane("left", {all.left, all.top, left, all.bottom}, color::panel, padding, panes.left);
  pane("toolbar", {left + gap, all.top, right, toolbar}, color::panel, {em(0.5F), em(0.4F)},
       panes.toolbar, fixed);
  pane("center", {left + gap, toolbar, right, bottom - gap}, 0, {}, panes.center, fixed);
  pane("bottom", {left + gap, bottom, all.right, all.bottom}, color::panel, {padding.x, em(0.4F)},
       panes.bottom, fixed);
  if (const auto mouse = splitter("left", {left, all.top, left + gap, all.bottom})) {
    layout.left = (mouse->x - all.left) / em(1);
  }
  if (const auto mouse = splitter("bottom", {left + gap, bottom - gap, all.right, bottom})) {
    layout.bottom = (all.bottom - mouse->y) / em(1);
  }
  if (!panes.right) return;
  pane("right", {right + gap, all.top, all.right, bottom - gap}, color::panel, padding,
       panes.right);
  if (const auto mouse = splitter("right", {right, all.top, right + gap, bottom - gap})) {
    layout.right = (all.right - mouse->x) / em(1);
  }
}

}  // namespace

void draw_panes(Layout& layout, const Panes& panes) {
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding, {em(0.5F), em(0.5F)});
  const bool has_menu = ImGui::BeginMainMenuBar();
  ImGui::PopStyleVar();
  if (has_menu) {
    panes.menu_bar();
    ImGui::EndMainMenuBar();
  }
  const ImGuiViewport& screen = *ImGui::GetMainViewport();
  ImGui::SetNextWindowPos(screen.WorkPos);
  ImGui::SetNextWindowSize(screen.WorkSize);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
  ImGui::Begin("##panes", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground |
                   ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoBringToFrontOnFocus |
                   ImGuiWindowFlags_NoScrollWithMouse);
  ImGui::PopStyleVar();
  panes.banners();
  draw_body(layout, panes,
            {screen.WorkPos.x, std::round(ImGui::GetCursorScreenPos().y) + 1,
             screen.WorkPos.x + screen.WorkSize.x, screen.WorkPos.y + screen.WorkSize.y});
  ImGui::End();
}

}  // namespace ks::ui
