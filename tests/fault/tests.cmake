ks_tests(fault ks_bench)
add_dependencies(test_fault kernelscope)
