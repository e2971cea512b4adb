# The other names, folders and files of the vendor's toolkit that clients and builds look for.

# dlsym on a library also searches what it depends on, and clients count on that.
function(jumar_always_link library dependency)
  target_link_options(${library} PRIVATE LINKER:--no-as-needed)
  target_link_libraries(${library} PRIVATE ${dependency})
endfunction()

jumar_always_link(opapi nnopbase)
jumar_always_link(hccl ascendcl)

# Libraries that built clients ask the loader for. What they call there is in libascendcl.so.
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int empty;\n")
add_custom_target(toolkit DEPENDS hccl jumar_torch)
foreach(name acl_op_compiler acl_tdt_channel ge_runner graph runtime)
  jumar_vendor_library(${name} ${PROJECT_BINARY_DIR}/empty.c)
  jumar_always_link(${name} ascendcl)
  add_dependencies(toolkit ${name})
endforeach()

# Names that only link lines have: each is a linker script that stands for our libraries.
foreach(name acl_rt acl_rtc ascendalog ascendc_runtime ascend_dump c_sec error_manager exe_graph mmpa
        msprofiler opp_registry platform profapi register tiling_api unified_dlog)
  file(CONFIGURE OUTPUT lib64/lib${name}.so CONTENT "INPUT(libascendcl.so libjumar.so)\n")
  install(FILES ${PROJECT_BINARY_DIR}/lib64/lib${name}.so DESTINATION lib64)
endforeach()

foreach(command bisheng npu-smi)
  string(REPLACE - _ source ${command})
  add_executable(${command} src/cli/${source}.cpp)
  target_link_libraries(${command} PRIVATE jumar)
  target_compile_definitions(${command} PRIVATE JUMAR_VERSION="${PROJECT_VERSION}")
  target_compile_options(${command} PRIVATE -O0)
  set_property(GLOBAL APPEND PROPERTY JUMAR_VENDOR_LIBRARIES ${command})
  install(TARGETS ${command} RUNTIME DESTINATION bin)
  add_dependencies(toolkit ${command})
endforeach()

# Releases have kept ascendc.cmake in each of these. torch-npu demands compiler/, runtime/ and opp/.
foreach(folder tools/tikcpp compiler/tikcpp ascendc_devkit/tikcpp)
  jumar_ship(cmake/ascendc_kernel_cmake ${folder}/ascendc_kernel_cmake)
endforeach()
foreach(folder lib64/cmake/tikicpulib tools/tikicpulib/lib/cmake)
  jumar_ship(cmake/tikicpulib ${folder})
endforeach()
configure_file(cmake/setenv.bash bin/setenv.bash COPYONLY)
install(FILES cmake/setenv.bash DESTINATION bin)
foreach(folder opp runtime)
  file(CONFIGURE OUTPUT ${folder}/version.info CONTENT "Version=8.5.0\n")
  install(FILES ${PROJECT_BINARY_DIR}/${folder}/version.info DESTINATION ${folder})
endforeach()

# Other ways to include/ and lib64/. A wheel cannot hold links.
if(NOT SKBUILD)
  foreach(folder acllib runtime ${CMAKE_SYSTEM_PROCESSOR}-linux)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    foreach(part include lib64)
      file(CREATE_LINK ../${part} ${PROJECT_BINARY_DIR}/${folder}/${part} SYMBOLIC)
    endforeach()
    install(DIRECTORY ${PROJECT_BINARY_DIR}/${folder} DESTINATION .)
  endforeach()
endif()

# What starts torch-npu on jumar is plain Python, so one SDK serves every interpreter.
if(SKBUILD)
  install(FILES python/startup/jumar_npu.pth DESTINATION ${SKBUILD_PLATLIB_DIR})
else()
  jumar_ship(python/jumar_npu python/site-packages/jumar_npu)
  configure_file(python/startup/sitecustomize.py python/site-packages/sitecustomize.py COPYONLY)
  install(FILES python/startup/sitecustomize.py DESTINATION python/site-packages)
endif()
