target_sources(jumar PRIVATE
  cast.cpp
  compare.cpp
  convert.cpp
  elementwise.cpp
  gather.cpp
  lanes.cpp
  layout.cpp
  movement.cpp
  operands.cpp
  reduce.cpp
  registers.cpp
  rows.cpp
  slice.cpp
  sort.cpp
)

# These two leave SIMD to the compiler, which may only speculate arithmetic that has no side effects.
set_source_files_properties(convert.cpp lanes.cpp TARGET_DIRECTORY jumar PROPERTIES
  COMPILE_OPTIONS "-fopenmp-simd;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
