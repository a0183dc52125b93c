# Modules in dependency order. Each builds the folder of its name.
ks_module(core PUBLIC ks_kernel_headers fmt::fmt Threads::Threads)
target_include_directories(ks_core PUBLIC core/include)

# With core, these three are the interop library: no window, image files or kernels.
ks_module(gpu PUBLIC ks_core CUDA::cudart_static OpenGL::OpenGL
  PRIVATE OpenGL::EGL Vulkan::Headers ${CMAKE_DL_LIBS})
ks_module(timing OPTIMISED PUBLIC ks_gpu)
ks_module(interop OPTIMISED PUBLIC ks_timing)
ks_embed_presenter_shaders(ks_interop)
# The library's own front. Users get it from library/CMakeLists.txt; this checks its layering.
ks_module(library PUBLIC ks_interop PRIVATE OpenGL::EGL)
target_include_directories(ks_library PUBLIC library/include)

ks_module(os PUBLIC ks_core PRIVATE reproc++)
ks_module(image OPTIMISED PUBLIC ks_core PRIVATE ks_os reproc++ PNG::PNG JPEG::JPEG OpenEXR::OpenEXR ZLIB::ZLIB)
set_target_properties(ks_image PROPERTIES UNITY_BUILD OFF) # a test replaces single objects of it
ks_module(source PUBLIC ks_core)
include(compile/module.cmake)
ks_module(plain PUBLIC ks_compile ks_image PRIVATE ks_os)
set_source_files_properties(plain/binding.cpp plain/defaults.cpp plain/layout.cpp plain/types.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # their using-declarations would reach other files
include(fault/module.cmake)
ks_module(program PUBLIC ks_fault ks_plain ks_kernels)
ks_embed(ks_program builtin_sources "${PROJECT_SOURCE_DIR}/kernels" ${KS_BUILTIN_SOURCES})
set(examples "${PROJECT_SOURCE_DIR}/examples/kernels")
ks_embed(ks_program example_sources "${examples}" "${examples}/life.cu"
  "${examples}/reaction-diffusion.cu" "${examples}/path-tracer.cu" "${examples}/starter.cu")
ks_module(render PUBLIC ks_program ks_interop nlohmann_json::nlohmann_json)
ks_module(bench PUBLIC ks_render PRIVATE ks_os)
ks_module(workspace PUBLIC ks_render PRIVATE ks_os)
ks_module(profile PUBLIC ks_render ks_os PRIVATE ks_bench)
ks_module(doctor PUBLIC ks_profile PRIVATE glfw ${CMAKE_DL_LIBS})
include(inspect/module.cmake)
include(export/module.cmake)
