ks_tests(window ks_fault ks_image nlohmann_json::nlohmann_json reproc++)
add_dependencies(test_window kernelscope)
