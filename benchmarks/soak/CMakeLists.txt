add_library(ks_soak STATIC findings.cpp moves.cpp usage.cpp)
ks_share_headers(ks_soak "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(ks_soak PUBLIC ks_window_driver PRIVATE ks_gpu)
target_precompile_headers(ks_soak REUSE_FROM ks_precompiled)

add_executable(kernelscope_soak main.cpp)
target_link_libraries(kernelscope_soak PRIVATE ks_soak)
target_precompile_headers(kernelscope_soak REUSE_FROM ks_precompiled)
