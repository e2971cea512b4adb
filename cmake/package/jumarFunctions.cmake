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

# The `jumar` command compiles a target's sources, so compile_commands.json would not list them.
# This gives them a target that is never built, with the flags that an editor needs.
function(_jumar_list_for_editors target part sources)
  if(NOT CMAKE_EXPORT_COMPILE_COMMANDS OR NOT CMAKE_CXX_COMPILER_LOADED OR NOT sources)
    return()
  endif()
  add_library(${target}_${part} OBJECT EXCLUDE_FROM_ALL ${sources})
  set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  set(flags "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},JUMAR_FLAGS>>")
  target_compile_options(${target}_${part} PRIVATE
    -std=gnu++17 "$<FILTER:${flags},INCLUDE,^-[DI]>" ${ARGN})
  target_include_directories(${target}_${part} PRIVATE "${JUMAR_SDK}/include")
endfunction()

# Adds `<prefix><item>` for each item, which may be a generator expression that gives none or many.
function(_jumar_add_flags target prefix)
  list(REMOVE_ITEM ARGN PRIVATE PUBLIC INTERFACE)
  set(unfinished "")
  foreach(item IN LISTS ARGN)
    # A list inside a generator expression has cut that into several arguments.
    string(PREPEND item "${unfinished}")
    string(REGEX MATCHALL "\\$<" opened "${item}")
    string(REGEX MATCHALL ">" closed "${item}")
    list(LENGTH opened opened)
    list(LENGTH closed closed)
    if(opened GREATER closed)
      set(unfinished "${item}$<SEMICOLON>")
      continue()
    endif()
    set(unfinished "")
    if(prefix STREQUAL "-D")
      string(REGEX REPLACE "^-D" "" item "${item}")
    elseif(prefix STREQUAL "-I" AND NOT item MATCHES "^\\$<")
      cmake_path(ABSOLUTE_PATH item)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY JUMAR_FLAGS
      "$<$<NOT:$<STREQUAL:${item},>>:${prefix}$<JOIN:${item},$<SEMICOLON>${prefix}>>")
  endforeach()
endfunction()

# Builds lib<target>.so and include/<target>/ from the kernels' sources.
function(_jumar_kernels target)
  if(NOT ARGN)
    message(FATAL_ERROR "The Ascend C library ${target} has no sources")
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
  _jumar_list_for_editors(${target} kernels "${sources}"
    "-I${headers}" -includejumar/host/kernel_prelude.h)
endfunction()

# ascendc_library(<target> [STATIC|SHARED] <source>...)
#
# A library of kernels. Linking to it gives aclrtlaunch_<kernel>.h for each, and any host functions
# that the sources define. It is a shared library whichever keyword is given, and is installed in lib/.
function(ascendc_library target)
  list(REMOVE_ITEM ARGN STATIC SHARED)
  _jumar_kernels(${target} ${ARGN})
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/lib${target}.so" DESTINATION lib)
  install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/include/${target}" DESTINATION include OPTIONAL)
endfunction()

# ascendc_fatbin_library(<target> <source>...)
#
# A binary for aclrtBinaryLoadFromFile, which is installed as fatbin/<target>/<target>.o.
function(ascendc_fatbin_library target)
  _jumar_kernels(${target} ${ARGN})
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/lib${target}.so"
    DESTINATION fatbin/${target} RENAME ${target}.o)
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
            --name ${target} --depfile "${library}.d" --editor-headers "${output}/editor"
    DEPENDS ${files} "${JUMAR_COMMAND}"
    DEPFILE "${library}.d"
    COMMENT "Building Ascend C operators ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  _jumar_library(${target} "${library}" "${output}/include" jumar::nnopbase)

  list(FILTER files INCLUDE REGEX "\\.(cpp|cc)$")
  set(kernels ${files})
  list(FILTER files INCLUDE REGEX "/op_host/")
  list(FILTER kernels INCLUDE REGEX "/op_kernel/")
  _jumar_list_for_editors(${target} host "${files}")
  _jumar_list_for_editors(${target} kernels "${kernels}")
  file(MAKE_DIRECTORY "${output}/editor")
  foreach(kernel IN LISTS kernels)
    cmake_path(GET kernel STEM name)
    if(NOT EXISTS "${output}/editor/${name}.h")  # The build fills it in.
      file(TOUCH "${output}/editor/${name}.h")
    endif()
    # A source's options reach every target of the folder, and the project may compile it too.
    set_property(SOURCE "${kernel}" APPEND PROPERTY COMPILE_OPTIONS
      "$<$<STREQUAL:$<TARGET_PROPERTY:NAME>,${target}_kernels>:-include${output}/editor/${name}.h>")
  endforeach()
endfunction()

# These three take a target of any of those functions, and then items as the target_* commands do.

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
