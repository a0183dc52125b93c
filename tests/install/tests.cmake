ks_tests(install ks_gpu ks_window_driver)
add_dependencies(test_install kernelscope kernelscope_interop ks_without_swap)
cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH toolkit)
target_compile_definitions(test_install PRIVATE
  KS_CMAKE="${CMAKE_COMMAND}" KS_CPACK="${CMAKE_CPACK_COMMAND}" KS_TOOLKIT="${toolkit}"
  KS_INSTALLED_LIBRARIES="${KS_INSTALLED_LIBRARIES}")
