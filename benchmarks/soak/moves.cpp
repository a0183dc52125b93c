#include "soak/moves.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/format.hpp"
#include "os/files.hpp"
#include "soak/findings.hpp"

namespace ks::soak {
namespace {

using test::UiState;

constexpr const char* kernel_file = "soak.cu";
constexpr Size home_size{64, 64};

/// They are on screen only while their list is open.
std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const FormatInfo& format : all_formats()) names.emplace_back(format.name);
  return names;
}

}  // namespace

User::User(test::WindowDriver& window, unsigned seed) : Visitor(window, seed) {
  write_kernel("0.5f");
  // A sanitizer on a busy machine can stretch a CPU frame past the usual deadline.
  window_.launch({kernel_file, "--size", to_string(home_size), "--deadline", "60"});
  const UiState state = window_.settle();
  full_window_ = {state.window[2], state.window[3]};
  on_gpu_ = state.device.has_value();
  largest_frame_ = on_gpu_ ? Size{3840, 2160} : Size{320, 200};
  choose_kernel("gradient");  // every path can run it
  const UiState plain = window_.settle();
  for (const std::string& path : names_of(plain, "path")) {
    if (!plain.has("unavailable/" + path)) offered_paths_.insert(path);
  }
  const auto add = [this](const char* name, void (User::*move)(), int times = 1) {
    for (int i = 0; i < times; ++i) moves_.emplace(name, std::bind_front(move, this));
  };
  // The first three are quick, and have the most to choose from.
  add("kernel", &User::switch_kernel, 3);
  add("path", &User::switch_path, 4);
  add("tab", &User::switch_tab, 2);
  add("format", &User::switch_format);
  add("size", &User::type_size);
  add("follow the view", &User::follow_view);
  add("frames in flight", &User::slide_in_flight);
  add("resize", &User::resize_window);
  add("inspector", &User::inspect);
  add("pause", &User::pause_and_step);
  add("good edit", &User::save_good_edit);
  add("compile error", &User::save_compile_error);
}

void User::warm_up() {
  const UiState state = window_.settle();
  for (const std::string& tab : names_of(state, "tab")) click_tab(tab);
  set_size(largest_frame_);
  for (const std::string& kernel : names_of(state, "kernel")) choose_kernel(kernel);
  go_home();
  if (!window_.settle().has("section/Values")) inspect();
  window_.click("pane/frame");  // the pinned pixel has shaders of its own
  for (const std::string& format : format_names()) {
    choose_format(format);
    for (const std::string& path : offered_paths_) choose_path(path);
  }
}

UiState User::go_home() {
  choose_kernel("gradient");
  window_.click("path/auto");
  set_size(home_size);
  set_window_size(full_window_);
  return window_.settle();
}

std::vector<std::string> User::paths_not_run() const {
  std::vector<std::string> paths;
  for (const std::string& path : offered_paths_) {
    if (!seen_.contains("path") || !seen_.at("path").contains(path)) paths.push_back(path);
  }
  return paths;
}

void User::switch_kernel() {
  const std::string kernel = deal("kernel");
  choose_kernel(kernel);
  ++seen_["kernel"][kernel];
}

void User::switch_path() {
  std::string path = deal("path");
  for (const UiState state = window_.settle(); state.has("unavailable/" + path);) {
    path = deal("path");
  }
  choose_path(path);
  ++seen_["path"][path];
}

void User::switch_format() {
  const std::string format = deal("format");
  choose_format(format);
  ++seen_["format"][format];
}

void User::switch_tab() {
  std::string tab = deal("tab");
  while (!window_.settle().has("tab/" + tab)) tab = deal("tab");  // it went with its kernel
  click_tab(tab);
  ++seen_["tab"][tab];
}

void User::type_size() {
  const bool sliver = between(0, 5) == 0;
  set_size({between(1, sliver ? 3 : largest_frame_.width), between(1, largest_frame_.height)});
}

void User::follow_view() {
  window_.click("field/size");
  window_.click("size/follows the view");
  resize_window();
  window_.wait_until("the frame to fill the view", [](const UiState& now) {
    const auto [left, top, right, bottom] = now.landmarks.at("pane/frame").box;
    return now.size == to_string({static_cast<int>(right - left), static_cast<int>(bottom - top)});
  });
  type_size();
}

void User::slide_in_flight() {
  window_.move_to("field/in flight");
  const auto box = window_.settle().landmarks.at("field/in flight").box;
  const int reach = static_cast<int>((box[2] - box[0]) / 2) - 2;
  window_.xdotool(
      {"mousemove_relative", "--", std::to_string(between(-reach, reach)), "0", "click", "1"});
  window_.settle();
}

void User::resize_window() {
  // By way of a size at which the panes have no room.
  set_window_size({between(1, 300), between(1, 300)});
  set_window_size({between(full_window_.width * 3 / 4, full_window_.width),
                   between(full_window_.height * 3 / 4, full_window_.height)});
}

void User::inspect() {
  const bool was_open = window_.settle().has("section/Values");
  window_.click("pane/frame");  // which pins a pixel
  window_.press(between(0, 1) == 0 ? "equal" : "f");
  window_.press("i");
  window_.wait_until("the inspector",
                     [&](const UiState& now) { return now.has("section/Values") != was_open; });
}

void User::pause_and_step() {
  window_.click("button/step");
  window_.wait_until("the pause", [](const UiState& now) { return now.paused; });
  switch_path();
  window_.click("button/play");
  window_.wait_until("playing", [](const UiState& now) { return !now.paused; });
}

void User::save_good_edit() {
  choose_kernel(kernel_file);
  write_kernel("0.5f");
  window_.wait_until("the edit", [&](const UiState& now) {
    return now.has(fmt::format("control/edit_{}", edits_)) && !now.has("banner/failure");
  });
}

void User::save_compile_error() {
  choose_kernel(kernel_file);
  write_kernel(deliberate_mistake);
  window_.wait_until("the compile error", [](const UiState& now) {
    return now.text("banner/failure").find(deliberate_mistake) != std::string::npos;
  });
  switch_path();
  save_good_edit();
}

void User::choose_kernel(const std::string& label) {
  const auto runs = [&](const UiState& now) {
    return std::filesystem::path(now.kernel).filename() == label && !now.loading;
  };
  if (runs(window_.settle())) return;
  window_.click("kernel/" + label);
  window_.wait_until("the kernel " + label, runs);
}

void User::choose_path(const std::string& path) {
  window_.click("path/" + path);
  window_.wait_until("the path " + path,
                     [&](const UiState& now) { return path == "auto" || now.path == path; });
}

void User::choose_format(const std::string& format) {
  window_.click("field/format");
  window_.wait_for("format/" + format);
  window_.click("format/" + format);
  window_.wait_until(format, [&](const UiState& now) { return now.format == format; });
}

void User::set_size(Size size) {
  for (const auto& [field, side] : {std::pair{"width", size.width}, {"height", size.height}}) {
    window_.click(fmt::format("field/{}", field));  // which selects its text
    window_.xdotool({"type", "--delay", "2", std::to_string(side)});
    window_.press("Return");
  }
  window_.wait_until(to_string(size),
                     [&](const UiState& now) { return now.size == to_string(size); });
}

void User::set_window_size(Size size) {
  window_.xdotool(
      {"windowsize", window_.window_id(), std::to_string(size.width), std::to_string(size.height)});
  window_.wait_until("a window of " + to_string(size), [&](const UiState& now) {
    return Size{now.window[2], now.window[3]} == size;
  });
  window_.settle();
}

// No two versions are alike, so each is really compiled. The control's name says which one runs.
// The table gives the memory checks something to check. Only a GPU runs the ported form.
void User::write_kernel(std::string_view value) {
  constexpr std::string_view per_pixel = R"(struct Params {{ float edit_{0} = 1; }};
__device__ float4 shade(ks::Pixel p, const Params& params) {{
  return make_float4(table[p.x % 4], p.uv.y * params.edit_{0}, {1}, 1);
}})";
  constexpr std::string_view ported = R"(__global__ void paint(ks::Target frame, float edit_{0}) {{
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  frame.store(x, y, make_float4(table[x % 4], edit_{0} * y / frame.height, {1}, 1));
}})";
  const bool is_ported = ++edits_ % 3 == 0 && on_gpu_;
  write_file(
      window_.sandbox / kernel_file,
      "#include <kernelscope/kernel.cuh>\n__device__ float table[4] = {0, 0.3f, 0.6f, 1};\n" +
          (is_ported ? fmt::format(ported, edits_, value) : fmt::format(per_pixel, edits_, value)));
}

std::string User::deal(const std::string& kind) {
  std::deque<std::string>& deck = decks_[kind];
  if (deck.empty()) {
    std::ranges::move(kind == "format" ? format_names() : names_of(window_.settle(), kind),
                      std::back_inserter(deck));
    std::ranges::shuffle(deck, random_);
  }
  std::string name = deck.at(0);
  deck.pop_front();
  return name;
}

}  // namespace ks::soak
