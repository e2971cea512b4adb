# Generates PREFIX_PART.h.inc and PREFIX_PART.cpp.inc for each PART:GENERATOR pair.
function(jumar_tablegen prefix)
  foreach(pair ${ARGN})
    string(REPLACE ":" ";" pair ${pair})
    list(GET pair 0 part)
    list(GET pair 1 generator)
    set(tablegen mlir-tblgen -I${MLIR_INCLUDE_DIRS} ${CMAKE_CURRENT_SOURCE_DIR}/${prefix}.td)
    set(stem ${prefix}_${part})
    add_custom_command(OUTPUT ${stem}.h.inc ${stem}.cpp.inc DEPENDS ${prefix}.td
      COMMAND ${tablegen} -gen-${generator}-decls -o ${stem}.h.inc
      COMMAND ${tablegen} -gen-${generator}-defs -o ${stem}.cpp.inc)
    target_sources(jumar_graph_compiler PRIVATE ${stem}.h.inc ${stem}.cpp.inc)
  endforeach()
endfunction()

add_library(jumar_graph_compiler OBJECT
  bridge.cpp
  builder.cpp
  export.cpp
  formula.cpp
  import.cpp
  lower.cpp
  lower_complex.cpp
  lower_elementwise.cpp
  lower_gather.cpp
  lower_product.cpp
  lower_reduce.cpp
  lower_scatter.cpp
  lower_sort.cpp
  lower_special.cpp
  lower_window.cpp
  mair.cpp
  simplify.cpp
  source.cpp
  stablehlo.cpp
  stablehlo_syntax.cpp
  stablehlo_verify.cpp
)
jumar_tablegen(stablehlo dialect:dialect enums:enum attrs:attrdef ops:op)
jumar_tablegen(mair dialect:dialect ops:op)
target_include_directories(jumar_graph_compiler SYSTEM PUBLIC
  ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS} ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(jumar_graph_compiler PUBLIC jumar_graph MLIR LLVM)
# The time goes into libMLIR, so optimising these templates would only slow the build.
target_compile_options(jumar_graph_compiler PUBLIC -O1)

add_executable(jumar-graph-compiler main.cpp)
target_link_libraries(jumar-graph-compiler PRIVATE jumar_graph_compiler)
set_target_properties(jumar-graph-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/jumar
  INSTALL_RPATH "$ORIGIN/../../lib64;${LLVM_LIBRARY_DIR}")
install(TARGETS jumar-graph-compiler RUNTIME DESTINATION libexec/jumar)
