#pragma once

#include "window/driver.hpp"

namespace ks::test {

/// For tests that save a kernel's file while the window shows it.
class ReloadingTest : public WindowTest {
 protected:
  using Rgb = std::array<int, 3>;

  void wait_for_color(Rgb color) {
    wait_until("the colour", [&](const UiState&) { return shown_at(8, 8) == color; });
  }

  UiState wait_for_restart(const UiState& before) {
    return wait_until("a new window", [&](const UiState& now) {
      return now.pid != before.pid && now.has("banner/fault") && now.draws >= 3;
    });
  }
};

}  // namespace ks::test
