target_sources(jumar PRIVATE
  arguments.cpp
  boundary.cpp
  device.cpp
  executor.cpp
  host_access.cpp
  memory.cpp
  stream.cpp
  timeline.cpp
  unwritten.cpp
)

jumar_vendor_library(ascendcl
  api/acl_callback.cpp
  api/acl_device.cpp
  api/acl_info.cpp
  api/acl_memory.cpp
  api/acl_notify.cpp
  api/acl_stream.cpp
  api/acl_types.cpp
  api/unsupported.cpp
)
jumar_vendor_library(hccl api/hccl.cpp)
jumar_vendor_library(nnopbase api/nnopbase.cpp)
jumar_vendor_library(jumar_torch api/torch_memory.cpp)
