jumar_test(graph_test graph_test.cpp)
target_link_libraries(graph_test PRIVATE jumar_graph)
target_compile_definitions(graph_test PRIVATE DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")

# docs/graphs.md says how to fuzz. Other builds only compile the targets, so that they stay current.
foreach(fuzzer fuzz_air fuzz_npy)
  if(JUMAR_SANITIZE MATCHES "fuzzer-no-link")
    add_executable(${fuzzer} ${fuzzer}.cpp)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${fuzzer} OBJECT ${fuzzer}.cpp)
  endif()
  target_link_libraries(${fuzzer} PRIVATE jumar_graph)
endforeach()
