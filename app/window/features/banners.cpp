// Errors.
#include "app/window/feature.hpp"
#include "ui/widgets.hpp"

namespace ks {
namespace {

/// Returns whether it was closed.
bool closable_banner(const char* id, LogLevel level, std::string_view message) {
  ui::begin_banner(id, level, message, {"Close"});
  const bool closed = ImGui::Button("Close");
  ui::landmark("close", id);
  ui::end_banner();
  return closed;
}

/// A compiler can say a great deal. The Log has all of it.
std::string first_lines(const std::string& message) {
  std::size_t end = 0;
  for (int line = 0; line < 3 && end != std::string::npos; ++line) {
    end = message.find('\n', end + 1);
  }
  return end == std::string::npos ? message : message.substr(0, end) + " …";
}

class Banners final : public Feature {
 public:
  using Feature::Feature;

  void draw_banners() override {
    if (bench.failure &&
        closable_banner("failure", LogLevel::error, first_lines(bench.failure->message))) {
      bench.failure.reset();
    }
    if (!bench.error.empty() &&
        closable_banner("error", LogLevel::error, first_lines(bench.error))) {
      bench.error.clear();
    }
  }
};

}  // namespace

std::unique_ptr<Feature> make_banners(Workbench& bench) {
  return std::make_unique<Banners>(bench);
}

}  // namespace ks
