#include "aicore/check/scalar_cache.h"

namespace jumar::aicore {
namespace {

/// Stores beyond this many separate ranges have long been evicted, and so written back.
constexpr size_t kMaxDirtySpans = 1 << 15;

/// Each unflushed store is compared anew after each wait, so that cannot go on for ever.
constexpr size_t kAgelessSpans = 32;
constexpr uint32_t kMaxAge = 16;

/// Another core may rightly be writing other bytes of the line meanwhile.
__attribute__((no_sanitize("thread"))) void snapshot(uint8_t* to, uint64_t line) {
  const auto* words = reinterpret_cast<const volatile uint64_t*>(line);
  for (size_t i = 0; i < kCacheLineBytes / 8; ++i) {
    const uint64_t word = words[i];
    __builtin_memcpy(to + 8 * i, &word, 8);
  }
}

/// A bit for each byte of `range` in the line at `line`.
uint64_t bytes_in(uint64_t line, Range range) {
  const uint64_t begin = std::max(range.begin, line);
  const uint64_t end = std::min(range.end, line + kCacheLineBytes);
  return begin < end ? UINT64_MAX >> (kCacheLineBytes - (end - begin)) << (begin - line) : 0;
}

}  // namespace

inline ScalarCache::Line& ScalarCache::slot(uint64_t address) {
  if (!lines_) lines_ = std::make_unique<std::array<Line, kLines>>();
  return (*lines_)[address / kCacheLineBytes % kLines];
}

inline ScalarCache::Line& ScalarCache::fetch(uint64_t address, Fill now) {
  Line& line = slot(address);
  if (const uint64_t start = address - address % kCacheLineBytes; line.address != start) {
    line.address = start;
    line.compared = UINT64_MAX;
    line.outdated = 0;
    line.bypasses = bypasses_;
    line.fill = now;
    snapshot(line.data.data(), start);
  }
  return line;
}

/// Between barriers, and for this core's own copies, the values tell.
__attribute__((no_sanitize("thread"))) bool ScalarCache::differs(const Line& line, uint64_t bytes) {
  for (uint64_t rest = bytes & line.compared; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    if (line.data[index] != *reinterpret_cast<const uint8_t*>(line.address + index)) return true;
  }
  return false;
}

std::optional<ScalarCache::Stale> ScalarCache::load(Range range, Fill now) {
  Line& line = fetch(range.begin, now);
  const uint64_t bytes = bytes_in(line.address, range);
  const bool outdated = (line.outdated & bytes) != 0;
  if (!outdated && !differs(line, bytes)) return std::nullopt;
  line.address = 0;
  return Stale{line.fill, outdated ? line.writer : Loc{}};
}

std::optional<ScalarCache::Stale> ScalarCache::store(Range range, Fill now) {
  Line& line = fetch(range.begin, now);
  const uint64_t others = ~bytes_in(line.address, range);
  const bool outdated = (std::exchange(line.outdated, 0) & others) != 0;
  const bool bypassed =
      std::exchange(line.bypasses, bypasses_) != bypasses_ && differs(line, others);
  line.compared &= others;
  if (dirty_.size() > kMaxDirtySpans) dirty_.clear();
  dirty_.assign({range, now.generation + 1, now.site});
  if (!outdated && !bypassed) return std::nullopt;
  return Stale{line.fill, outdated ? line.writer : Loc{}};
}

void ScalarCache::age(uint32_t generation) {
  if (dirty_.size() <= kAgelessSpans) return;
  SpanMap young;
  dirty_.for_each([&](const Span& span) {
    if (span.epoch + kMaxAge > generation) young.assign(span);
  });
  dirty_ = std::move(young);
}

void ScalarCache::outdate(Range range, Loc writer) {
  Line& line = slot(range.begin);
  line.outdated |= bytes_in(line.address, range);
  line.writer = writer;
}

void ScalarCache::forget(Range range) {
  for (const uint64_t address : {range.begin, range.end - 1}) {
    Line& line = slot(address);
    line.compared &= ~bytes_in(line.address, range);
  }
}

std::vector<Span> ScalarCache::contents() const {
  std::vector<Span> spans;
  if (!lines_) return spans;
  for (const Line& line : *lines_) {
    if (line.address != 0)
      spans.push_back({{line.address, line.address + kCacheLineBytes}, 0, line.fill.site});
  }
  return spans;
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
