#pragma once

#include <deque>
#include <map>
#include <random>
#include <set>

#include "driver/window_driver.hpp"

namespace ks::soak {

/// A restless user. Each move goes through the real window, and throws unless it takes effect.
class User {
 public:
  /// Opens the window, on a kernel file of its own.
  User(test::WindowDriver& window, unsigned seed);

  /// Shows every format on every path, and every kernel and tab. Drivers keep a shader for each
  /// such pair from its first use on, and random moves take many minutes to come across them all.
  void warm_up();
  /// Every kind of move once, in a random order.
  std::vector<std::string> shuffled_moves();
  void make(const std::string& move);
  /// Goes back to one small scene, so that samples of the memory can be compared.
  test::UiState go_home();

  /// How often each kernel, path, format and tab has been on screen, by kind.
  [[nodiscard]] const auto& seen() const { return seen_; }
  /// The paths that the window has offered, and that have not run.
  [[nodiscard]] std::vector<std::string> paths_not_run() const;

 private:
  void switch_kernel();
  void switch_path();
  void switch_format();
  void switch_tab();
  void type_size();
  void follow_view();
  void slide_in_flight();
  void resize_window();
  void inspect();
  void pause_and_step();
  void save_good_edit();
  void save_compile_error();

  using Move = void (User::*)();
  static const std::map<std::string, Move>& all_moves();

  void choose_kernel(const std::string& label);
  void choose_path(const std::string& path);
  void choose_format(const std::string& format);
  void choose_tab(const std::string& tab);
  void set_size(Size size);
  void set_window_size(Size size);
  void write_kernel(std::string_view value);
  /// One of the landmarks of a kind. None comes twice before all have come once.
  std::string deal(const std::string& kind);
  int between(int low, int high);

  test::WindowDriver& window_;
  std::mt19937 random_;
  Size full_window_;
  Size largest_frame_;
  bool on_gpu_ = false;
  int edits_ = 0;
  std::map<std::string, std::deque<std::string>> decks_;
  std::map<std::string, std::map<std::string, int>> seen_;
  std::set<std::string> offered_paths_;
};

}  // namespace ks::soak
