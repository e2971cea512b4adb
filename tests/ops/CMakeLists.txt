jumar_test(native_test native_test.cpp)
# Its oracles visit tens of millions of elements.
target_compile_options(native_test PRIVATE -O1)
