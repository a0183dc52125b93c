cmake_minimum_required(VERSION 3.25)
project(KernelscopeExamples LANGUAGES CXX CUDA)

if(NOT TARGET Kernelscope::interop)
  find_package(Kernelscope REQUIRED)
endif()
find_package(glfw3 REQUIRED PATHS ${Kernelscope_DEPENDENCIES})

add_executable(example_window window.cu)
target_link_libraries(example_window PRIVATE Kernelscope::interop glfw)

find_package(imgui QUIET)
if(imgui_FOUND)
  add_executable(example_imgui imgui.cu)
  target_link_libraries(example_imgui PRIVATE Kernelscope::interop glfw imgui::imgui)
else()
  message(STATUS "Dear ImGui was not found, so example_imgui is left out")
endif()
