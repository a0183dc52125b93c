// Preloaded into a GLFW program, this times its frames as `bench` does: with no swap, which costs
// what the display makes it cost. It prints the median in microseconds, and closes the window.
#include <GLFW/glfw3.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): it takes the place of GLFW's
extern "C" void glfwSwapBuffers(GLFWwindow* window) {
  constexpr int batch_frames = 48;  // a whole number of turns for the usual frames in flight
  constexpr std::size_t batches = 15;
  static int frames = 0;
  static auto batch_start = std::chrono::steady_clock::now();
  static std::vector<double> frame_us;

  glFlush();
  if (++frames % batch_frames != 0) return;
  const auto now = std::chrono::steady_clock::now();
  frame_us.push_back(std::chrono::duration<double, std::micro>(now - batch_start).count() /
                     batch_frames);
  batch_start = now;
  if (frame_us.size() < batches) return;
  std::ranges::sort(frame_us);
  std::printf("%f\n", frame_us[batches / 2]);
  glfwSetWindowShouldClose(window, GLFW_TRUE);
}
