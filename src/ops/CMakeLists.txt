target_sources(jumar PRIVATE
  common/aicore.cpp
  common/caches.cpp
  common/contract.cpp
  cross/aicore.cpp
  cross/cross.cpp
  cross/native.cpp
  embedding_dense_grad/aicore.cpp
  embedding_dense_grad/buckets.cpp
  embedding_dense_grad/embedding_dense_grad.cpp
  embedding_dense_grad/native.cpp
  gather_elements/aicore.cpp
  gather_elements/gather_elements.cpp
  gather_nd/aicore.cpp
  gather_nd/gather_nd.cpp
  gather_v2/aicore.cpp
  gather_v2/gather_v2.cpp
  repeat_interleave/aicore.cpp
  lookup/elements.cpp
  lookup/lookup.cpp
  lookup/slices.cpp
  lookup/strips.cpp
  repeat_interleave/native.cpp
  repeat_interleave/native_grad.cpp
  repeat_interleave/repeat_interleave.cpp
  repeat_interleave/runs.cpp
  scatter_add/aicore.cpp
  scatter_add/native.cpp
  scatter_add/scatter_add.cpp
)
# Lets `#pragma omp simd` mark a plain loop; no OpenMP runtime is involved.
set_source_files_properties(embedding_dense_grad/native.cpp repeat_interleave/runs.cpp
  scatter_add/native.cpp TARGET_DIRECTORY jumar PROPERTIES COMPILE_OPTIONS
  "-fopenmp-simd;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")

# The table of operators: its records, and the kernels behind them.
set(records
  table/arithmetic.cpp
  table/functions.cpp
  table/layers.cpp
  table/layout.cpp
  table/logic.cpp
  table/reductions.cpp
)
set(table ${records}
  compute/convert.cpp
  compute/extremes.cpp
  compute/functions.cpp
  compute/lanes.cpp
  compute/layout.cpp
  compute/map.cpp
  compute/matmul.cpp
  compute/normalize.cpp
  compute/reduce.cpp
  compute/simd.cpp
  compute/sort.cpp
  table/call.cpp
  table/elementwise.cpp
  table/operator.cpp
  table/promotion.cpp
)
target_sources(jumar PRIVATE ${table})
# Integers wrap, and floats set neither errno nor flags, so both sides of a choice may be computed.
set(lane_options -fopenmp-simd -fwrapv -fno-math-errno -fno-trapping-math
  $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
set_source_files_properties(${table} TARGET_DIRECTORY jumar PROPERTIES COMPILE_OPTIONS "${lane_options}")
include(table/aclnn.cmake)
jumar_generate_aclnn(${CMAKE_CURRENT_BINARY_DIR} ${records})

# The aicore engine compiles the first two when it needs them, and `jumar op export` copies all three.
file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */op_host */op_kernel */export)
foreach(folder IN LISTS folders)
  jumar_ship(${folder} share/jumar/ops/${folder})
endforeach()

jumar_vendor_library(opapi
  cross/aclnn.cpp
  embedding_dense_grad/aclnn.cpp
  gather_elements/aclnn.cpp
  gather_nd/aclnn.cpp
  gather_v2/aclnn.cpp
  repeat_interleave/aclnn.cpp
  scatter_add/aclnn.cpp
  table/aclnn.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/aclnn_table.cpp
)

# Newer link lines name the operators by subject.
foreach(alias opapi_nn opapi_math)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK libopapi.so ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${alias}.so SYMBOLIC)
  install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${alias}.so DESTINATION lib64)
endforeach()
