ks_tests(doctor ks_doctor)
add_dependencies(test_doctor kernelscope)
