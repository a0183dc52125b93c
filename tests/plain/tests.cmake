ks_tests(plain ks_render)
add_dependencies(test_plain kernelscope)
