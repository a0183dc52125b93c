# Compiler settings, and ks_module(), which turns a folder into a target.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

option(KS_WARNINGS_AS_ERRORS "Stop at a compiler warning" ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${KS_WARNINGS_AS_ERRORS})
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  # CMake 3.25 does not know that nvcc takes C++20.
  "$<$<COMPILE_LANGUAGE:CUDA>:-std=c++20;-lineinfo;-Xcompiler=-Wall,-Wextra>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlapping copy in plain std::string concatenation.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()

# The standard headers are most of each file's compile time, so all modules share one parse.
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/precompiled.cpp" CONTENT "")
add_library(ks_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
target_link_libraries(ks_precompiled PRIVATE fmt::fmt)
set(KS_PRECOMPILED_HEADERS algorithm array chrono cmath deque filesystem functional map memory mutex
  optional span string thread variant vector fmt/format.h fmt/ranges.h)
list(TRANSFORM KS_PRECOMPILED_HEADERS REPLACE "(.+)" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
target_precompile_headers(ks_precompiled PRIVATE ${KS_PRECOMPILED_HEADERS})

# ks_module(NAME [PUBLIC target...] [PRIVATE target...])
# Builds the folder NAME, below the calling one, as ks_NAME. Its headers are included as
# "NAME/file.hpp", through a link that only its dependants see, so a wrong include fails to build.
function(ks_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PUBLIC;PRIVATE")
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}/${name}")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp" "${folder}/*.cu")
  add_library(ks_${name} STATIC ${sources})
  set(include_root "${PROJECT_BINARY_DIR}/include/ks_${name}")
  file(MAKE_DIRECTORY "${include_root}")
  file(CREATE_LINK "${folder}" "${include_root}/${name}" SYMBOLIC)
  target_include_directories(ks_${name} PUBLIC "${include_root}")
  target_link_libraries(ks_${name} PUBLIC ${arg_PUBLIC} PRIVATE fmt::fmt ${arg_PRIVATE})
  if(NOT sources MATCHES "\\.cu(;|$)") # CMake cannot share a precompiled header with nvcc's targets
    target_precompile_headers(ks_${name} REUSE_FROM ks_precompiled)
  endif()
  set_property(GLOBAL APPEND PROPERTY KS_MODULES ks_${name})
endfunction()
