ks_module(fault PUBLIC ks_timing ks_compile ks_kernels PRIVATE ks_os)

# PTX for the oldest architecture, which can stand in a module for any other.
set(checks "${PROJECT_SOURCE_DIR}/kernels/checks")
set(routines "${CMAKE_CURRENT_BINARY_DIR}/routines.ptx")
if(CMAKE_CUDA_HOST_COMPILER)
  set(host_compiler "-ccbin=${CMAKE_CUDA_HOST_COMPILER}")
endif()
add_custom_command(OUTPUT "${routines}" DEPENDS "${checks}/routines.cu" "${checks}/state.hpp" VERBATIM
  COMMAND "${CMAKE_CUDA_COMPILER}" ${host_compiler} -ptx -rdc=true -arch=compute_75
    "${checks}/routines.cu" -o "${routines}")
ks_embed(ks_fault check_routines "${CMAKE_CURRENT_BINARY_DIR}" "${routines}")
