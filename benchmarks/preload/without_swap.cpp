// Preloaded into a GLFW program, this times its frames as `bench` does: with no swap, which costs
// what the display makes it cost. It then closes the window, having printed for the median batch,
// in microseconds a frame: the whole, and the CPU's time in asking the display, in ImGui's draw,
// and in waiting for the GPU.
//
// Where KS_LEAVE_OUT has "display", only the first frames ask it, and the others get their answers.
// Where it has "draw", ImGui draws nothing.
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

namespace {

constexpr int batch_frames = 48;  // a whole number of turns for the usual frames in flight
constexpr std::size_t batch_count = 15;

struct Batch {
  double whole_us = 0;
  double display_us = 0;
  double imgui_draw_us = 0;
  double waiting_us = 0;
};

Batch batch;
std::vector<Batch> batches;

double now_us() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

bool leaves_out(std::string_view part) {
  static const char* const parts = std::getenv("KS_LEAVE_OUT");
  return parts != nullptr && std::string_view(parts).find(part) != std::string_view::npos;
}

/// Calls the function that `Ours` stands in for, and adds its time to `total_us`.
template <auto Ours, typename... Arguments>
auto pass_on(const char* symbol, double& total_us, Arguments... arguments) {
  static const auto real = reinterpret_cast<decltype(Ours)>(dlsym(RTLD_NEXT, symbol));
  struct Stopwatch {
    double& total;
    double start = now_us();
    ~Stopwatch() { total += now_us() - start; }
  } const stopwatch{total_us};
  return real(arguments...);
}

bool asks_display() {
  return batches.empty() || !leaves_out("display");
}

template <auto Ours, typename T>
void ask_for_pair(const char* symbol, GLFWwindow* window, T* first, T* second) {
  static std::pair<T, T> answer;
  if (asks_display())
    pass_on<Ours>(symbol, batch.display_us, window, &answer.first, &answer.second);
  if (first != nullptr) *first = answer.first;
  if (second != nullptr) *second = answer.second;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these take the place of GLFW's, GL's and ImGui's

void glfwGetWindowSize(GLFWwindow* window, int* width, int* height) {
  ask_for_pair<glfwGetWindowSize>(__func__, window, width, height);
}

void glfwGetFramebufferSize(GLFWwindow* window, int* width, int* height) {
  ask_for_pair<glfwGetFramebufferSize>(__func__, window, width, height);
}

void glfwGetCursorPos(GLFWwindow* window, double* xpos, double* ypos) {
  ask_for_pair<glfwGetCursorPos>(__func__, window, xpos, ypos);
}

int glfwGetWindowAttrib(GLFWwindow* window, int attrib) {
  static std::map<int, int> answers;
  if (asks_display()) {
    answers[attrib] = pass_on<glfwGetWindowAttrib>(__func__, batch.display_us, window, attrib);
  }
  return answers[attrib];
}

void glfwSetCursor(GLFWwindow* window, GLFWcursor* cursor) {
  if (asks_display()) pass_on<glfwSetCursor>(__func__, batch.display_us, window, cursor);
}

void glfwPollEvents() {
  if (asks_display()) pass_on<glfwPollEvents>(__func__, batch.display_us);
}

GLenum glClientWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout) {
  return pass_on<glClientWaitSync>(__func__, batch.waiting_us, sync, flags, timeout);
}

struct ImDrawData;
void ImGui_ImplOpenGL3_RenderDrawData(ImDrawData* data) {
  if (leaves_out("draw")) return;
  pass_on<ImGui_ImplOpenGL3_RenderDrawData>("_Z32ImGui_ImplOpenGL3_RenderDrawDataP10ImDrawData",
                                            batch.imgui_draw_us, data);
}

void glfwSwapBuffers(GLFWwindow* window) {
  static int frames = 0;
  static double batch_start = now_us();

  glFlush();
  if (++frames % batch_frames != 0) return;
  const double now = now_us();
  batch.whole_us = now - std::exchange(batch_start, now);
  batches.push_back(std::exchange(batch, {}));
  if (batches.size() < batch_count) return;
  std::ranges::sort(batches, {}, &Batch::whole_us);
  const Batch& median = batches[batch_count / 2];
  std::printf("%f %f %f %f\n", median.whole_us / batch_frames, median.display_us / batch_frames,
              median.imgui_draw_us / batch_frames, median.waiting_us / batch_frames);
  glfwSetWindowShouldClose(window, GLFW_TRUE);
}

// NOLINTEND(readability-identifier-naming)
