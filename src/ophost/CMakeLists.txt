target_sources(jumar PRIVATE
  aclnn_call.cpp
  aclnn_source.cpp
  binding.cpp
  definition.cpp
  directory.cpp
  host_library.cpp
  kernel_source.cpp
  kernel_store.cpp
  key_space.cpp
  launch.cpp
  operator.cpp
  registration.cpp
)
