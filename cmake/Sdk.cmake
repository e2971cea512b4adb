# What makes an installation an SDK: the environment script and the CMake package.

include(CMakePackageConfigHelpers)

jumar_ship(cmake/package lib64/cmake/jumar)
install(FILES LICENSE DESTINATION share/jumar)

configure_file(cmake/set_env.sh set_env.sh COPYONLY)
install(FILES cmake/set_env.sh DESTINATION .)

write_basic_package_version_file(jumarConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/jumarConfigVersion.cmake DESTINATION lib64/cmake/jumar)

# The notices of the libraries that are compiled into the SDK, or that its wheel bundles.
foreach(package libcli11-dev libfmt-dev libhwy-dev libmlir-19-dev libprotobuf-dev
        libxxhash-dev nlohmann-json3-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION share/jumar/notices RENAME ${package} OPTIONAL)
endforeach()
