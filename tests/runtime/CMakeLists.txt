jumar_test(runtime_test aclnn_test.cpp aclop_test.cpp devices_test.cpp races_test.cpp runtime_test.cpp)
target_link_libraries(runtime_test PRIVATE ascendcl hccl nnopbase opapi)

add_executable(c_headers c_headers.c)
set_target_properties(c_headers PROPERTIES
  C_STANDARD 99 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_compile_options(c_headers PRIVATE -pedantic)
target_link_libraries(c_headers PRIVATE opapi)
add_test(NAME c_headers COMMAND c_headers)
