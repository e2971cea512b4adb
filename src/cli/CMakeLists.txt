jumar_find(CLI11 libcli11-dev)
jumar_find(nlohmann_json nlohmann-json3-dev)

add_executable(jumar_cli
  blueprint.cpp
  examples.cpp
  export.cpp
  folder.cpp
  graph.cpp
  info.cpp
  main.cpp
  new.cpp
  op.cpp
  run.cpp
  survey.cpp
)
set_target_properties(jumar_cli PROPERTIES OUTPUT_NAME jumar)
target_link_libraries(jumar_cli PRIVATE jumar jumar_graph CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(jumar_cli PRIVATE JUMAR_VERSION="${PROJECT_VERSION}")
# Nothing here is hot, and CLI11 takes several times as long to compile with optimisation.
target_compile_options(jumar_cli PRIVATE -O0)
install(TARGETS jumar_cli RUNTIME DESTINATION bin)
foreach(folder debugger new_operator new_project new_skeleton)
  jumar_ship(${folder} share/jumar/${folder})
endforeach()
jumar_ship(${PROJECT_SOURCE_DIR}/examples share/jumar/examples)
