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
# MLIR's archives ask for the shared libLLVM, which has 130 MB. Two small archives of it are enough.
get_property(archives GLOBAL PROPERTY MLIR_ALL_LIBS)
foreach(archive IN LISTS archives)
  get_property(needs TARGET ${archive} PROPERTY INTERFACE_LINK_LIBRARIES)
  list(TRANSFORM needs REPLACE "^LLVM$" "$<TARGET_FILE:LLVMSupport>;$<TARGET_FILE:LLVMDemangle>")
  set_property(TARGET ${archive} PROPERTY INTERFACE_LINK_LIBRARIES "${needs}")
endforeach()
target_link_libraries(jumar_graph_compiler PUBLIC jumar_graph MLIRAsmParser MLIRFuncDialect
  MLIRInferTypeOpInterface MLIRTransformUtils)
# The time goes into MLIR, so optimising these templates would only slow the build.
target_compile_options(jumar_graph_compiler PUBLIC -O1)

add_executable(jumar-graph-compiler main.cpp)
target_link_libraries(jumar-graph-compiler PRIVATE jumar_graph_compiler)
target_link_options(jumar-graph-compiler PRIVATE LINKER:--gc-sections)
set_target_properties(jumar-graph-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/jumar
  INSTALL_RPATH "$ORIGIN/../../lib64")
install(TARGETS jumar-graph-compiler RUNTIME DESTINATION libexec/jumar)
