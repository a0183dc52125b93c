ks_module(frames/program PUBLIC ks_fault ks_ported ks_capture ks_kernels PRIVATE ks_os)

set(examples life.cu reaction-diffusion.cu path-tracer.cu fluid.cu bloom.cu sdf.cu volume.cu)
set(folder "${PROJECT_SOURCE_DIR}/examples/kernels")
list(TRANSFORM examples PREPEND "${folder}/")
ks_embed(ks_program builtin_sources "${PROJECT_SOURCE_DIR}/kernels" ${KS_BUILTIN_SOURCES})
ks_embed(ks_program example_sources "${folder}" ${examples} "${folder}/starter.cu")
ks_embed(ks_program vulkan_sources "${PROJECT_SOURCE_DIR}/kernels/vulkan"
  "${PROJECT_SOURCE_DIR}/kernels/vulkan/guard.cu" "${PROJECT_SOURCE_DIR}/kernels/vulkan/guard.hpp"
  "${CMAKE_CURRENT_LIST_DIR}/ported/convert.cu" "${CMAKE_CURRENT_LIST_DIR}/ported/convert.hpp")

add_executable(kernelscope_describe "${PROJECT_SOURCE_DIR}/kernels/describe.cpp")
target_link_libraries(kernelscope_describe PRIVATE ks_compile ks_os)
target_precompile_headers(kernelscope_describe REUSE_FROM ks_precompiled)
set(described "${CMAKE_CURRENT_BINARY_DIR}/shipped_kernels.cpp")
# NVRTC keeps memory until the process ends, which a sanitizer would take for leaks.
add_custom_command(OUTPUT "${described}" DEPENDS kernelscope_describe ${KS_BUILTIN_SOURCES} ${examples} VERBATIM
  COMMAND "${CMAKE_COMMAND}" -E env "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache" ASAN_OPTIONS=detect_leaks=0
    "$<TARGET_FILE:kernelscope_describe>" "${described}" ${KS_BUILTIN_SOURCES} ${examples})
# A target of its own, so that the rest of the module need not wait for it.
add_library(ks_shipped_kernels STATIC "${described}")
target_link_libraries(ks_shipped_kernels PRIVATE ks_compile)
target_precompile_headers(ks_shipped_kernels REUSE_FROM ks_precompiled)
target_link_libraries(ks_program INTERFACE ks_shipped_kernels)
