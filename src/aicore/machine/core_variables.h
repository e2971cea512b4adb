// `__BLOCK_LOCAL__` variables. Each is thread-local, and a core stays on one thread, so the core
// brings its own values whenever that thread takes it up.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace jumar::aicore {

class CoreVariable;

class CoreVariables {
 public:
  /// Puts this core's values into the thread's variables.
  void load();
  void save();

 private:
  std::map<const CoreVariable*, std::vector<std::byte>> values_;
};

}  // namespace jumar::aicore
