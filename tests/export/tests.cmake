ks_tests(export ks_export)
add_dependencies(test_export kernelscope)
