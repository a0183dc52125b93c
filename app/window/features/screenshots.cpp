// Saves the frame, or the whole window, into the current folder.
#include "app/window/feature.hpp"
#include "image/image_file.hpp"
#include "os/files.hpp"

namespace ks {
namespace {

class Screenshots final : public Feature {
 public:
  using Feature::Feature;

  std::vector<Action> actions() override {
    return {{Menu::file, "Save the frame", ImGuiKey_F12, [this] { save_frame(); }},
            {Menu::file, "Save a screenshot", ImGuiMod_Shift | ImGuiKey_F12,
             [this] { draws_until_screenshot_ = 2; }}};  // once the menu has closed
  }

  void before_swap() override {
    if (draws_until_screenshot_ == 0) return;
    if (--draws_until_screenshot_ > 0) return;
    Image image = read_framebuffer(bench.window().framebuffer_size());
    for (std::size_t alpha = 3; alpha < image.bytes.size(); alpha += 4)
      image.bytes[alpha] = std::byte{255};
    save_image(image, "kernelscope", ".png");
  }

 private:
  void save_frame() {
    const Image image = bench.renderer().read_frame();
    save_image(image, bench.scene().program->info().name,
               image.type == SampleType::uint8 ? ".png" : ".exr");
  }

  void save_image(const Image& image, const std::string& stem, const std::string& extension) {
    const std::filesystem::path file = unused_file_name(stem, extension);
    write_image(file, image);
    bench.notify("Saved " + file.string());
  }

  int draws_until_screenshot_ = 0;
};

}  // namespace

std::unique_ptr<Feature> make_screenshots(Workbench& bench) {
  return std::make_unique<Screenshots>(bench);
}

}  // namespace ks
