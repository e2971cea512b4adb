# The Python package. In a wheel it holds the SDK, as jumar/sdk. In the build tree and in an
# installed SDK it is python/site-packages/jumar, where a CANN installation keeps its own.

find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "jumar needs Python 3.10 or later with its headers. "
                      "Install them with: sudo apt-get install python3-dev")
endif()

# Asks one of the interpreter's packages where something is.
function(jumar_ask_python variable package function)
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import ${package}; print(${package}.${function}())"
    OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    message(FATAL_ERROR
      "jumar needs ${package}. Install it with: ${Python_EXECUTABLE} -m pip install ${package}")
  endif()
  set(${variable} ${answer} PARENT_SCOPE)
endfunction()

jumar_ask_python(numpy_include numpy get_include)
jumar_ask_python(nanobind_DIR nanobind cmake_dir)
find_package(nanobind CONFIG REQUIRED)

# One wheel serves every Python, by leaving what depends on the version to nanobind's own package.
if(SKBUILD_SABI_VERSION)
  set(backend BACKEND_MODULE nanobind_backend)
endif()
nanobind_add_module(jumar_python ${backend} NOMINSIZE NB_SUPPRESS_WARNINGS NB_DOMAIN jumar
  src/arrays.cpp
  src/builtins.cpp
  src/capture.cpp
  src/graphs.cpp
  src/module.cpp
  src/operators.cpp
  src/table.cpp
)
target_include_directories(jumar_python SYSTEM PRIVATE ${numpy_include})
target_link_libraries(jumar_python PRIVATE jumar jumar_graph)
# An RPATH, unlike a RUNPATH, wins over another SDK's libjumar.so in LD_LIBRARY_PATH.
target_link_options(jumar_python PRIVATE LINKER:--disable-new-dtags LINKER:--exclude-libs,ALL)
target_compile_definitions(jumar_python PRIVATE JUMAR_VERSION="${PROJECT_VERSION}")
# Nothing in these is hot, and bindings are slow to optimise.
set_source_files_properties(src/capture.cpp src/graphs.cpp src/module.cpp src/operators.cpp
  PROPERTIES COMPILE_OPTIONS -O1)

set(package python/site-packages/jumar)
set_target_properties(jumar_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${package})

if(SKBUILD)
  set_target_properties(jumar_python PROPERTIES INSTALL_RPATH "$ORIGIN/sdk/lib64")
  install(TARGETS jumar_python LIBRARY DESTINATION ${SKBUILD_PLATLIB_DIR}/jumar)
else()
  set_target_properties(jumar_python PROPERTIES INSTALL_RPATH "$ORIGIN/../../../lib64")
  # A component of its own, which the SDK's archive leaves out: it serves one version of Python.
  install(TARGETS jumar_python LIBRARY DESTINATION ${package} COMPONENT python)
  file(GLOB sources CONFIGURE_DEPENDS jumar/*.py jumar/*.pyi jumar/py.typed)
  install(FILES ${sources} DESTINATION ${package} COMPONENT python)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${package})
  foreach(source IN LISTS sources)
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${PROJECT_BINARY_DIR}/${package}/${name} SYMBOLIC)
  endforeach()
endif()

file(GLOB notice ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${notice} DESTINATION share/jumar/notices RENAME nanobind)
