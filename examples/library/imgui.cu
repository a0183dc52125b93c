// The rings of window.cu inside a Dear ImGui program, on that program's own stream: behind its
// windows, and as an image in one. The lines marked + are what such a program gains.
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include <kernelscope/interop.hpp>  // +

#include <cmath>
#include <cstdio>

__global__ void rings(ks::Target frame, float time, float spacing) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const float phase = hypotf(x - frame.width / 2.0f, y - frame.height / 2.0f) / spacing - 3 * time;
  frame.store(x, y, {0.5f + 0.5f * __sinf(phase), 0.4f, 0.5f + 0.5f * __cosf(phase), 1});
}

void show_panel(ks::Frame& frame, float& spacing, bool& timed) {
  ImGui::Begin("Rings", nullptr, ImGuiWindowFlags_AlwaysAutoResize);
  ImGui::SetNextItemWidth(100);
  ImGui::SliderFloat("spacing", &spacing, 4, 100);
  const ks::Frame::View view = frame.view();                    // +
  if (view.buffer == 0) ImGui::Image(view.texture, {160, 90});  // +
  if (ImGui::Checkbox("timings", &timed)) frame.set_timed(timed);
  if (timed) {
    ImGui::Text("path: %s", frame.path().c_str());
    for (const ks::Frame::StageTime& stage : frame.timings()) {
      ImGui::Text("%-10s GPU %5.0f us  CPU %5.0f us", stage.name, stage.gpu_us, stage.cpu_us);
    }
  }
  ImGui::End();
}

void animate(GLFWwindow* window, const char* path, cudaStream_t stream) {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window, &width, &height);
  ks::Frame frame({.width = width, .height = height, .path = path, .stream = stream});  // +
  float spacing = 40;
  bool timed = false;
  while (glfwWindowShouldClose(window) == GLFW_FALSE) {
    glfwPollEvents();
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
    // ImGui has just asked for the size. On X11, asking again would be one more round trip.
    const ImGuiIO& io = ImGui::GetIO();
    width = static_cast<int>(std::lround(io.DisplaySize.x * io.DisplayFramebufferScale.x));
    height = static_cast<int>(std::lround(io.DisplaySize.y * io.DisplayFramebufferScale.y));
    if (width > 0 && height > 0) frame.resize(width, height);  // +
    {
      const auto scope = frame.acquire();  // +
      const dim3 grid((frame.width() + 15) / 16, (frame.height() + 15) / 16);
      const auto time = static_cast<float>(glfwGetTime());
      rings<<<grid, dim3(16, 16), 0, stream>>>(scope.target(), time, spacing);
    }
    show_panel(frame, spacing, timed);
    ImGui::Render();

    frame.draw({0, 0, width, height});  // +
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
    glfwSwapBuffers(window);
  }
}

int main(int argc, char** argv) try {
  glfwInit();
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  GLFWwindow* window = glfwCreateWindow(1280, 720, "CUDA in Dear ImGui", nullptr, nullptr);
  if (window == nullptr) throw std::runtime_error("cannot open a window");
  glfwMakeContextCurrent(window);
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplGlfw_InitForOpenGL(window, true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);

  animate(window, argc > 1 ? argv[1] : "auto", stream);

  cudaStreamDestroy(stream);
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
