jumar_test(toolchain_test toolchain_test.cpp)
