jumar_find(Boost libboost-context-dev CONFIG COMPONENTS context)
target_link_libraries(jumar PRIVATE Boost::context)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
target_sources(jumar PRIVATE ${sources})

# An instruction's record is small, and read back at once. By default GCC clears it with a string
# instruction and copies it with wide loads, and both of those stall.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT JUMAR_SANITIZE)
  list(FILTER sources INCLUDE REGEX "/(check|machine|sync|units/(copy|scalar|vector))/[^/]*$")
  set_source_files_properties(${sources} TARGET_DIRECTORY jumar PROPERTIES COMPILE_OPTIONS
    "-fno-tree-slp-vectorize;-mtune=skylake")
endif()

# These leave SIMD to the compiler, which may only speculate arithmetic that has no side effects.
set_source_files_properties(
  units/vector/convert.cpp units/vector/folds.cpp units/vector/lanes.cpp units/vector/series.cpp
  TARGET_DIRECTORY jumar PROPERTIES COMPILE_OPTIONS
  "-fopenmp-simd;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")

if(JUMAR_SANITIZE)
  set_source_files_properties(machine/hooks.cpp
    TARGET_DIRECTORY jumar PROPERTIES COMPILE_DEFINITIONS JUMAR_SANITIZED)
endif()
