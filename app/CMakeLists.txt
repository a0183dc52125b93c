file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(kernelscope ${sources})
ks_share_headers(kernelscope "${CMAKE_CURRENT_SOURCE_DIR}")
ks_compile_together(kernelscope)
target_precompile_headers(kernelscope REUSE_FROM ks_precompiled)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS KS_VERSION="${PROJECT_VERSION}")
# It runs once, and is mostly CLI11's templates.
set_source_files_properties(cli/options.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
target_link_libraries(kernelscope PRIVATE
  CLI11::CLI11
  ks_bench
  ks_doctor
  ks_export
  ks_os
  ks_render
  ks_ui
  ks_workspace
)
