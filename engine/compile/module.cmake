ks_module(compile PUBLIC ks_source PRIVATE ks_os ${CMAKE_DL_LIBS})

set(kernels "${PROJECT_SOURCE_DIR}/kernels")
file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS "${kernels}/include/*" "${kernels}/compat/*")
ks_embed(ks_compile kernel_headers "${kernels}" ${kernel_headers})

# Where to look first, at run time, for the tools that compile users' kernels.
target_compile_definitions(ks_compile PRIVATE
  KS_SHIPPED_TOOLKIT="${KS_PRIVATE_FOLDER_FROM_BIN}/cuda"
  KS_CUDA_BIN_FOLDER="${CUDAToolkit_BIN_DIR}"
  KS_CUDA_MAJOR_VERSION="${CUDAToolkit_VERSION_MAJOR}"
  KS_CXX_COMPILER="${CMAKE_CXX_COMPILER}")
