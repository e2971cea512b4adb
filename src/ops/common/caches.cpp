#include "ops/common/caches.h"

#include <fmt/core.h>

#include <fstream>

namespace jumar::ops {

Caches& caches() {
  // Not sysconf, which on AMD adds up slices of L3 that one core cannot use.
  static Caches sizes = [] {
    Caches found;
    for (int index = 2;; ++index) {
      std::ifstream file(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index));
      int64_t kibibytes = 0;
      if (!(file >> kibibytes) || kibibytes <= 0) return found;
      found.last_level = kibibytes << 10;
      if (index == 2) found.level2 = found.last_level;
    }
  }();
  return sizes;
}

}  // namespace jumar::ops
