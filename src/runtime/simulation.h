#pragma once

namespace jumar::runtime {

/// Marks work that a device would not have to do, or would do far faster: compiling and simulating
/// a kernel. A program's timeouts are meant for a device, so they stand still while one lives.
class Simulating {
 public:
  Simulating();
  Simulating(const Simulating&) = delete;
  Simulating& operator=(const Simulating&) = delete;
  ~Simulating();
};

}  // namespace jumar::runtime
