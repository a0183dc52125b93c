# Against the shared library itself. ks_gpu supplies the context that a caller would bring.
ks_tests(library Kernelscope::interop ks_gpu OpenGL::EGL)
target_sources(test_library PRIVATE library/kernels.cu)
set_source_files_properties(library/kernels.cu PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
