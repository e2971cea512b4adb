#include "aicore/check/scalar_cache.h"

namespace jumar::aicore {
namespace {

/// Stores beyond this many separate ranges have long been evicted, and so written back.
constexpr size_t kMaxDirtySpans = 1 << 15;

/// Another core may rightly be writing other bytes of the line meanwhile.
[[gnu::no_sanitize("thread")]] void snapshot(uint8_t* to, uint64_t line) {
  const auto* words = reinterpret_cast<const volatile uint64_t*>(line);
  for (size_t i = 0; i < kCacheLineBytes / 8; ++i) {
    const uint64_t word = words[i];
    __builtin_memcpy(to + 8 * i, &word, 8);
  }
}

}  // namespace

ScalarCache::Line& ScalarCache::slot(uint64_t address) {
  if (!lines_) lines_ = std::make_unique<std::array<Line, kLines>>();
  return (*lines_)[address / kCacheLineBytes % kLines];
}

ScalarCache::Line& ScalarCache::fetch(uint64_t address, Fill now) {
  Line& line = slot(address);
  if (const uint64_t start = address - address % kCacheLineBytes; line.address != start) {
    line.address = start;
    line.compared = UINT64_MAX;
    line.fill = now;
    snapshot(line.data.data(), start);
  }
  return line;
}

std::optional<ScalarCache::Fill> ScalarCache::load(Range range, Fill now) {
  Line& line = fetch(range.begin, now);
  for (uint64_t at = range.begin; at < std::min(range.end, line.address + kCacheLineBytes); ++at) {
    const uint64_t index = at - line.address;
    if ((line.compared >> index & 1) != 0 && line.data[index] != *reinterpret_cast<uint8_t*>(at)) {
      line.address = 0;
      return line.fill;
    }
  }
  return std::nullopt;
}

void ScalarCache::store(Range range, Fill now) {
  fetch(range.begin, now);
  forget(range);
  if (dirty_.size() > kMaxDirtySpans) dirty_.clear();
  dirty_.assign({range, 1, now.site});
}

void ScalarCache::forget(Range range) {
  for (uint64_t at = range.begin; at < range.end; ++at) {
    Line& line = slot(at);
    if (at - line.address < kCacheLineBytes) line.compared &= ~(uint64_t{1} << (at - line.address));
  }
}

void ScalarCache::flush(Range range) {
  dirty_.erase(range);
  if (!lines_) return;
  if (range.size() > kCacheLineBytes) {
    for (Line& line : *lines_) line.address = 0;
  } else if (Line& line = slot(range.begin); line.address == range.begin) {
    line.address = 0;
  }
}

}  // namespace jumar::aicore
