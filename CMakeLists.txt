cmake_minimum_required(VERSION 3.22)
project(jumar VERSION 0.1.0 DESCRIPTION "An Ascend NPU in software" LANGUAGES C CXX)

option(JUMAR_TESTS "Build the tests" ON)
option(JUMAR_GRAPH_COMPILER "Build the StableHLO compiler, if MLIR 19 is installed" ON)
option(JUMAR_PYTHON "Build the Python package, for the interpreter Python_EXECUTABLE" OFF)
option(JUMAR_WERROR "Treat warnings as errors" OFF)
set(JUMAR_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(cmake/Settings.cmake)

jumar_find(fmt libfmt-dev)
find_package(hwy 1.0 QUIET HINTS /opt/jumar/highway)
if(NOT hwy_FOUND)
  message(FATAL_ERROR "jumar needs Highway 1.0 or later. Install it with: scripts/install-packages build")
endif()
find_package(Threads REQUIRED)

# One library holds all state. Each directory below adds its sources to it.
add_library(jumar SHARED)
target_include_directories(jumar PUBLIC src include)
target_link_libraries(jumar PUBLIC fmt::fmt Threads::Threads PRIVATE hwy::hwy ${CMAKE_DL_LIBS})
target_compile_definitions(jumar PRIVATE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR))")
if(fmt_VERSION VERSION_GREATER_EQUAL 12)  # Older ones have fmt::format in the light fmt/core.h.
  target_compile_definitions(jumar PUBLIC FMT_DEPRECATED_HEAVY_CORE)
endif()
set(JUMAR_LINK_OPTIONS LINKER:-z,nodelete LINKER:-Bsymbolic-functions)
target_link_options(jumar PRIVATE
  ${JUMAR_LINK_OPTIONS} LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/build_tree.map)
set_target_properties(jumar PROPERTIES LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/build_tree.map)

add_subdirectory(src/core)
add_subdirectory(src/report)
add_subdirectory(src/runtime)
add_subdirectory(src/aicore)
add_subdirectory(src/toolchain)
add_subdirectory(src/ophost)
add_subdirectory(src/graph)
add_subdirectory(src/cli)
add_subdirectory(src/ops)
add_subdirectory(src/opdev)
add_subdirectory(src/binary)
if(JUMAR_PYTHON)
  add_subdirectory(python)
endif()

if(JUMAR_SANITIZE)
  jumar_precompile(jumar)
endif()

include(cmake/Headers.cmake)
include(cmake/Toolkit.cmake)
include(cmake/Exports.cmake)
include(cmake/Sdk.cmake)

if(JUMAR_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
