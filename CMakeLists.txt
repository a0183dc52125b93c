cmake_minimum_required(VERSION 3.25)

include(cmake/architectures.cmake)
project(Kernelscope VERSION 0.1.0 LANGUAGES CXX CUDA)

option(BUILD_TESTING "Build the tests" ON)
include(third_party/packages.cmake)
include(cmake/modules.cmake)
include(cmake/embed.cmake)

add_subdirectory(kernels)
add_subdirectory(engine)
include(ui/module.cmake)
add_subdirectory(app)
add_subdirectory(benchmarks)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
