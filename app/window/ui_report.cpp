#include "app/window/ui_report.hpp"

#include <unistd.h>

#include <cstdlib>

#include "os/files.hpp"
#include "render/json.hpp"

namespace ks {

UiReport::UiReport() {
  const char* file = std::getenv("KERNELSCOPE_UI_REPORT");
  if (file == nullptr) return;
  file_ = file;
  ui::record_landmarks(&landmarks_);
}

UiReport::~UiReport() {
  ui::record_landmarks(nullptr);
}

void UiReport::begin_ui() {
  landmarks_.clear();
  ++draws_;
}

void UiReport::write(Workbench& bench, bool hidden) {
  if (file_.empty() || cpu_now_us() - written_us_ < 10'000) return;
  written_us_ = cpu_now_us();
  const ui::ViewMapping& view = bench.viewport.mapping;
  const WindowPlace place = bench.window().place();
  Json json{{"pid", getpid()},
            {"draws", draws_},
            {"frames", bench.renderer().frames()},
            {"time", bench.time},
            {"paused", bench.paused},
            {"hidden", hidden},
            {"loading", bench.loading()},
            {"backend", bench.machine().context().backend_name()},
            {"settings", bench.scene().settings},
            {"path", bench.renderer().path().name},
            {"size", bench.renderer().spec().size},
            {"tab", bench.tab},
            {"window", {place.x, place.y, place.size.width, place.size.height}},
            {"frame_corner", {view.frame_corner.x, view.frame_corner.y}},
            {"zoom", view.zoom},
            {"landmarks", Json::object()}};
  if (bench.on_cuda()) json["device"] = bench.machine().cuda()->index;
  const auto sides = [](ImVec4 box) { return std::array{box.x, box.y, box.z, box.w}; };
  for (const auto& [name, mark] : landmarks_) {
    json["landmarks"][name] = {
        {"box", sides(mark.box)}, {"pane", sides(mark.pane)}, {"text", mark.text}};
  }
  write_file(file_, json_text(json));
}

}  // namespace ks
