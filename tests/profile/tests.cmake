ks_tests(profile ks_profile)
add_dependencies(test_profile kernelscope)
