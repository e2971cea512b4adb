jumar_test(aicore_test
  copy_test.cpp
  half_test.cpp
  launch_test.cpp
  memory_checks_test.cpp
  profile_test.cpp
  sync_checks_test.cpp
)
target_link_libraries(aicore_test PRIVATE ascendcl)
# Findings quote their source, and ccache makes its path relative to the build directory.
set_tests_properties(aicore_test PROPERTIES WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
