// Where named widgets are on screen, so that tests can click the real window by name.
#pragma once

#include <imgui.h>

#include <map>
#include <string>
#include <string_view>

namespace ks::ui {

struct Landmark {
  ImVec4 box;   // left, top, right, bottom
  ImVec4 pane;  // what can be seen of the pane that holds it
  std::string text;
};

using Landmarks = std::map<std::string, Landmark>;

/// Records into `landmarks` from now on; null, the default, records nothing.
void record_landmarks(Landmarks* landmarks);

/// Names the last item "kind/name", with the text that it shows.
void landmark(std::string_view kind, std::string_view name, std::string_view text = "");

}  // namespace ks::ui
