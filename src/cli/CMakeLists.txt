jumar_find(CLI11 libcli11-dev)

add_executable(jumar_cli
  graph.cpp
  info.cpp
  main.cpp
  run.cpp
)
set_target_properties(jumar_cli PROPERTIES OUTPUT_NAME jumar)
target_link_libraries(jumar_cli PRIVATE jumar jumar_graph CLI11::CLI11)
target_compile_definitions(jumar_cli PRIVATE JUMAR_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 takes several times as long to compile with optimisation.
target_compile_options(jumar_cli PRIVATE -O0)
install(TARGETS jumar_cli RUNTIME DESTINATION bin)
