ks_tests(workspace ks_workspace)
add_dependencies(test_workspace kernelscope)
