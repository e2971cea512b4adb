jumar_test(kernels_test engines_test.cpp tiling_test.cpp)
