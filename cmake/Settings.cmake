# Compiler settings, and the helpers that the directories share.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

# Without contraction, every SIMD target and both engines round alike.
add_compile_options(-Wall -Wextra -ffp-contract=off -fno-semantic-interposition)
# Clang holds libstdc++ 12's own stable_sort against its callers.
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
# From 13 on, GCC suspects every function that takes a temporary and returns a reference.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
if(JUMAR_WERROR)
  add_compile_options(-Werror)
endif()
if(JUMAR_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O0 -g1")
  add_compile_options(-fsanitize=${JUMAR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${JUMAR_SANITIZE})
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang AND JUMAR_SANITIZE MATCHES "address|thread")
    string(TOUPPER ${CMAKE_MATCH_0} kind)
    add_compile_definitions(__SANITIZE_${kind}__)  # As GCC does.
  endif()
endif()

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

# The build tree is laid out like the SDK, so everything works there before it is installed.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib64)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib64")
set(CMAKE_INSTALL_MESSAGE NEVER)

# find_package that names the Debian package to install.
macro(jumar_find name debian_package)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "jumar needs ${name}. Install it with: sudo apt-get install ${debian_package}")
  endif()
endmacro()

# Ships a source directory as `destination` in the SDK, and links it into the build tree.
function(jumar_ship directory destination)
  cmake_path(ABSOLUTE_PATH directory)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${directory} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${directory}/ DESTINATION ${destination}
    PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE)
endfunction()

# A source with options of its own cannot share the precompiled header.
function(jumar_precompile target)
  target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(options ${source} COMPILE_OPTIONS)
    if(options)
      set_source_files_properties(${source} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

# A library with one of the vendor's names: C symbols over libjumar.so, and no state of its own.
function(jumar_vendor_library name)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PUBLIC jumar)
  set_property(GLOBAL APPEND PROPERTY JUMAR_VENDOR_LIBRARIES ${name})
  install(TARGETS ${name} LIBRARY DESTINATION lib64)
endfunction()
