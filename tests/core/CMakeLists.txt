jumar_test(core_test core_test.cpp)
