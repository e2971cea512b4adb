jumar_test(kernels_test engines_test.cpp estimates_test.cpp operators_test.cpp tiling_test.cpp)
