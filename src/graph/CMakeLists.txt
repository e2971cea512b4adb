jumar_find(Protobuf "libprotobuf-dev protobuf-compiler")

add_custom_command(OUTPUT ge.pb.cc ge.pb.h DEPENDS ge.proto
  COMMAND protobuf::protoc --cpp_out=. -I${CMAKE_CURRENT_SOURCE_DIR} ge.proto)

add_library(jumar_graph_operators STATIC
  elementwise.cpp
  indexing.cpp
  layout.cpp
  model.cpp
  operators.cpp
  reductions.cpp
)
target_link_libraries(jumar_graph_operators PUBLIC jumar)
target_sources(ascendcl PRIVATE aclop.cpp)
target_link_libraries(ascendcl PRIVATE jumar_graph_operators)
target_link_options(ascendcl PRIVATE LINKER:--exclude-libs,ALL)

# Graphs keep no state, so they are a library apart, and an aclnn program does not load Protobuf.
add_library(jumar_graph STATIC air_read.cpp air_write.cpp executor.cpp ge.pb.cc npy.cpp)
set_target_properties(jumar_graph jumar_graph_operators PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(jumar_graph SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(jumar_graph PUBLIC jumar_graph_operators protobuf::libprotobuf)

if(JUMAR_GRAPH_COMPILER)
  find_package(MLIR 19.1 QUIET CONFIG HINTS /usr/lib/llvm-19)
  if(MLIR_FOUND)
    add_subdirectory(compiler)
  else()
    message(STATUS "No MLIR 19, so `jumar graph compile` is left out. To have it: "
                   "sudo apt-get install libmlir-19-dev mlir-19-tools llvm-19-dev")
  endif()
endif()
