# Functions that build Ascend C from a team's own CMake project. Each calls the `jumar` command.
# The variable SOC_VERSION, if set, chooses the SoC that kernels are compiled for.

cmake_policy(PUSH)
cmake_policy(VERSION 3.22)

set(JUMAR_COMMAND "${JUMAR_SDK}/bin/jumar" CACHE INTERNAL "")

# The command-line flags that the functions below have stored on `target`.
function(_jumar_flags target result)
  set(flags "")
  if(SOC_VERSION)
    list(APPEND flags --soc ${SOC_VERSION})
  endif()
  set(${result} ${flags} "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},JUMAR_FLAGS>>"
      PARENT_SCOPE)
endfunction()

# Makes `target` stand for a library that `<target>_build` writes, and for its generated headers.
function(_jumar_library target library include_directory)
  add_custom_target(${target}_build ALL DEPENDS "${library}")
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}_build)
  target_include_directories(${target} INTERFACE "${include_directory}")
  target_link_libraries(${target} INTERFACE "${library}" jumar::ascendcl jumar::jumar ${ARGN})
endfunction()

# Adds `<prefix><item>` for each item, which may be a generator expression that gives none or many.
function(_jumar_add_flags target prefix)
  list(REMOVE_ITEM ARGN PRIVATE PUBLIC INTERFACE)
  foreach(item IN LISTS ARGN)
    if(prefix STREQUAL "-D")
      string(REGEX REPLACE "^-D" "" item "${item}")
    elseif(prefix STREQUAL "-I" AND NOT item MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH item)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY JUMAR_FLAGS
      "$<$<NOT:$<STREQUAL:${item},>>:${prefix}$<JOIN:${item},$<SEMICOLON>${prefix}>>")
  endforeach()
endfunction()

# ascendc_library(<target> [STATIC|SHARED] <source>...)
#
# A library of kernels. Linking to it gives aclrtlaunch_<kernel>.h for each, and any host functions
# that the sources define. It is a shared library whichever keyword is given.
function(ascendc_library target)
  list(REMOVE_ITEM ARGN STATIC SHARED)
  if(NOT ARGN)
    message(FATAL_ERROR "ascendc_library(${target}) has no sources")
  endif()
  set(sources "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    list(APPEND sources "${source}")
  endforeach()
  set(library "${CMAKE_CURRENT_BINARY_DIR}/lib${target}.so")
  set(headers "${CMAKE_CURRENT_BINARY_DIR}/include/${target}")
  _jumar_flags(${target} flags)
  add_custom_command(OUTPUT "${library}"
    COMMAND "${JUMAR_COMMAND}" build --shared ${sources} ${flags} -o "${library}"
            --headers "${headers}" --depfile "${library}.d"
    DEPENDS ${sources} "${JUMAR_COMMAND}"
    DEPFILE "${library}.d"
    COMMENT "Building Ascend C library ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  _jumar_library(${target} "${library}" "${headers}")
endfunction()

# jumar_add_operator(<target> <directory>... [ONLY <operator>...])
#
# A library of operator directories. Linking to it gives aclnn_<name>.h for each operator.
function(jumar_add_operator target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ONLY)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "jumar_add_operator(${target}) has no directory")
  endif()
  set(directories "")
  set(files "")
  foreach(directory IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH directory)
    list(APPEND directories "${directory}")
    file(GLOB_RECURSE found CONFIGURE_DEPENDS "${directory}/op_host/*" "${directory}/op_kernel/*")
    list(APPEND files ${found})
  endforeach()
  list(TRANSFORM arg_ONLY PREPEND "--only=")
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_package")
  set(library "${output}/lib/lib${target}.so")
  _jumar_flags(${target} flags)
  add_custom_command(OUTPUT "${library}"
    COMMAND "${JUMAR_COMMAND}" op build ${directories} ${arg_ONLY} ${flags} -o "${output}"
            --name ${target} --depfile "${library}.d"
    DEPENDS ${files} "${JUMAR_COMMAND}"
    DEPFILE "${library}.d"
    COMMENT "Building Ascend C operators ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  _jumar_library(${target} "${library}" "${output}/include" jumar::nnopbase)
endfunction()

# These three take a target of either function, and then items as the target_* commands do.

function(ascendc_compile_definitions target)
  _jumar_add_flags(${target} -D ${ARGN})
endfunction()

function(ascendc_include_directories target)
  _jumar_add_flags(${target} -I ${ARGN})
endfunction()

function(ascendc_compile_options target)
  _jumar_add_flags(${target} --cxxflag= ${ARGN})
endfunction()

cmake_policy(POP)
