// An animated CUDA window. An argument names the path; by default the first that works is taken.
#include <GLFW/glfw3.h>

#include <kernelscope/interop.hpp>

#include <cstdio>

__global__ void rings(ks::Target frame, float time) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  const float phase = hypotf(x - frame.width / 2.0f, y - frame.height / 2.0f) / 40 - 3 * time;
  frame.store(x, y, {0.5f + 0.5f * __sinf(phase), 0.4f, 0.5f + 0.5f * __cosf(phase), 1});
}

void animate(GLFWwindow* window, const char* path) {
  int width = 0;
  int height = 0;
  glfwGetFramebufferSize(window, &width, &height);
  ks::Frame frame({.width = width, .height = height, .path = path});
  while (glfwWindowShouldClose(window) == GLFW_FALSE) {
    glfwGetFramebufferSize(window, &width, &height);
    if (width > 0 && height > 0) frame.resize(width, height);
    {
      const auto scope = frame.acquire();  // the frame is CUDA's until the end of the block
      const dim3 grid((frame.width() + 15) / 16, (frame.height() + 15) / 16);
      rings<<<grid, dim3(16, 16)>>>(scope.target(), static_cast<float>(glfwGetTime()));
    }
    frame.draw({0, 0, width, height});
    glfwSwapBuffers(window);
    glfwPollEvents();
  }
}

int main(int argc, char** argv) try {
  glfwInit();
  GLFWwindow* window = glfwCreateWindow(1280, 720, "CUDA", nullptr, nullptr);
  if (window == nullptr) throw std::runtime_error("cannot open a window");
  glfwMakeContextCurrent(window);
  animate(window, argc > 1 ? argv[1] : "auto");
  glfwTerminate();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
