target_sources(jumar PRIVATE
  arguments.cpp
  boundary.cpp
  device.cpp
  executor.cpp
  memory.cpp
  stream.cpp
)

jumar_vendor_library(ascendcl api/acl_device.cpp api/acl_memory.cpp api/acl_types.cpp)
jumar_vendor_library(nnopbase api/nnopbase.cpp)
