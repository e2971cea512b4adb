jumar_test(kernels_test engines_test.cpp estimates_test.cpp operators_test.cpp tiling_test.cpp)
set_tests_properties(kernels_test PROPERTIES COST 1)  # The longest, so it starts first.
