# Modules in dependency order. Each builds the folder of its name.
ks_module(core PUBLIC ks_kernel_headers fmt::fmt Threads::Threads)
ks_module(os PUBLIC ks_core PRIVATE reproc++)
ks_module(image PUBLIC ks_core PRIVATE ks_os reproc++ PNG::PNG JPEG::JPEG OpenEXR::OpenEXR ZLIB::ZLIB)
ks_module(source PUBLIC ks_core)
include(compile/module.cmake)
