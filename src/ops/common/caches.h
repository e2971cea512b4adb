#pragma once

#include <cstdint>

namespace jumar::ops {

inline constexpr int64_t kCacheLine = 64;

/// How far ahead scattered reads are prefetched: enough lines to cover the latency of memory.
inline constexpr int64_t kPrefetchBytes = 8 << 10;

/// Asks for the line at `base + offset`, which need not be a valid address.
[[gnu::always_inline]] inline void prefetch(const void* base, uint64_t offset) {
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(base) + offset));
}

/// The sizes that the native kernels plan around, as Linux reports them. Tests shrink them, to
/// reach with small tensors the paths that are meant for large ones.
struct Caches {
  int64_t level2 = 1 << 20;
  int64_t last_level = 32 << 20;
};
Caches& caches();

/// Whether a kernel that reads and writes this many bytes should store past the caches. That saves
/// reading the output first, but is up to 2.5 times slower for an output that would have stayed.
inline bool should_stream(int64_t footprint) { return footprint > caches().last_level * 5 / 4; }

}  // namespace jumar::ops
