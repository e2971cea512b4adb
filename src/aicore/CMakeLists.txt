jumar_find(Boost libboost-context-dev COMPONENTS context)
target_link_libraries(jumar PRIVATE Boost::context)

target_sources(jumar PRIVATE
  check/core_races.cpp
  check/definedness.cpp
  check/races.cpp
  check/scalar_cache.cpp
  check/span_map.cpp
  contain.cpp
  copy.cpp
  cross_core.cpp
  describe.cpp
  fiber.cpp
  flags.cpp
  grid.cpp
  issue.cpp
  launch.cpp
  layout.cpp
  print.cpp
  profile/drawing.cpp
  profile/model.cpp
  profile/profile.cpp
  profile/record.cpp
  profile/replay.cpp
  profile/summary.cpp
  profile/trace.cpp
  queue.cpp
  report.cpp
  scalar.cpp
  source.cpp
)

add_subdirectory(vector)
