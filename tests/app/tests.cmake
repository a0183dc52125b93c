ks_tests(app ks_image ks_bench)
add_dependencies(test_app kernelscope)
