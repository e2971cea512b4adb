#include "aicore/check/span_map.h"

#include <functional>

namespace jumar::aicore {
namespace {

constexpr size_t kMaxChunk = 64;

/// The first of the items, which are not empty, that ends after `address`, or else the last. It has
/// no branch, since scattered accesses would mispredict every other one, and it probes several
/// items at once, so that their cache misses overlap.
template <typename Item, typename End>
size_t first_ending_after(const std::vector<Item>& items, uint64_t address, End end) {
  constexpr size_t kParts = 4;
  size_t first = 0;
  for (size_t count = items.size(); count > 1;) {
    const size_t part = (count + kParts - 1) / kParts;
    const size_t last = first + count - 1;
    size_t passed = 0;
#pragma GCC unroll 4
    for (size_t i = 1; i < kParts; ++i)
      passed += end(items[std::min(first + i * part - 1, last)]) <= address;
    first = std::min(first + passed * part, last + 1 - part);
    count = part;
  }
  return first;
}

}  // namespace

SpanMap::Position SpanMap::locate(uint64_t address) const {
  if (ends_.back() <= address) return {chunks_.size() - 1, chunks_.back().size()};
  // A kernel mostly comes back to the same span, or goes on to one of the next.
  Position& hint = hints_[((address >> 12) + (address >> 15)) % hints_.size()];
  if (hint.chunk < chunks_.size()) {
    const Chunk& near = chunks_[hint.chunk];
    const size_t end = std::min(hint.index + 3, near.size());
    if (hint.index < end && near[hint.index].range.begin <= address) {
      for (size_t i = hint.index; i < end; ++i) {
        if (address < near[i].range.end) return hint = {hint.chunk, i};
      }
    }
  }
  const size_t chunk = first_ending_after(ends_, address, std::identity());
  return hint = {chunk, first_ending_after(chunks_[chunk], address,
                                           [](const Span& span) { return span.range.end; })};
}

void SpanMap::insert_chunk(size_t at, Chunk spans) {
  ends_.insert(ends_.begin() + at, spans.back().range.end);
  chunks_.insert(chunks_.begin() + at, std::move(spans));
}

void SpanMap::insert(Position at, const Span& span) {
  ++size_;
  // A run of appends leaves full chunks behind.
  if (at.index == kMaxChunk) return insert_chunk(at.chunk + 1, {span});
  if (Chunk& full = chunks_[at.chunk]; full.size() == kMaxChunk) {
    Chunk upper(full.begin() + kMaxChunk / 2, full.end());
    full.resize(kMaxChunk / 2);
    note_end(at.chunk);
    insert_chunk(at.chunk + 1, std::move(upper));
    if (at.index > kMaxChunk / 2) at = {at.chunk + 1, at.index - kMaxChunk / 2};
  }
  Chunk& chunk = chunks_[at.chunk];
  chunk.insert(chunk.begin() + at.index, span);
  note_end(at.chunk);
}

void SpanMap::erase(Range range) {
  while (!chunks_.empty()) {
    const Position at = locate(range.begin);
    Chunk& chunk = chunks_[at.chunk];
    if (at.index == chunk.size() || chunk[at.index].range.begin >= range.end) return;
    Span& span = chunk[at.index];
    if (span.range.begin < range.begin) {
      const Span rest{{range.end, span.range.end}, span.epoch, span.site};
      span.range.end = range.begin;
      note_end(at.chunk);
      if (!rest.range.empty()) return insert({at.chunk, at.index + 1}, rest);
    } else if (span.range.end > range.end) {
      span.range.begin = range.end;
      return;
    } else {
      const auto first = chunk.begin() + at.index;
      const auto last =
          std::find_if(first, chunk.end(), [&](const Span& s) { return s.range.end > range.end; });
      size_ -= last - first;
      chunk.erase(first, last);
      if (chunk.empty()) {
        chunks_.erase(chunks_.begin() + at.chunk);
        ends_.erase(ends_.begin() + at.chunk);
      } else {
        note_end(at.chunk);
      }
    }
  }
}

void SpanMap::assign(const Span& span) {
  latest_ = std::max(latest_, span.epoch);
  const auto same_access = [&](const Span& other) {
    return other.epoch == span.epoch && other.site == span.site;
  };
  Position at{};
  if (!chunks_.empty()) {
    if (Span& last = chunks_.back().back();
        last.range.end == span.range.begin && same_access(last)) {
      ends_.back() = last.range.end = span.range.end;
      return;
    }
    at = locate(span.range.begin);
    Chunk& chunk = chunks_[at.chunk];
    if (at.index < chunk.size() && chunk[at.index].range.begin < span.range.end) {
      Span& old = chunk[at.index];
      if (old.range.begin == span.range.begin && old.range.end == span.range.end) {
        old = span;
        return;
      }
      if (same_access(old) && old.range.begin <= span.range.begin &&
          old.range.end >= span.range.end) {
        return;
      }
      erase(span.range);
      if (!chunks_.empty()) at = locate(span.range.begin);
    }
  }
  if (chunks_.empty()) {
    size_ = 1;
    return insert_chunk(0, {span});
  }
  Span* before = at.index != 0   ? &chunks_[at.chunk][at.index - 1]
                 : at.chunk != 0 ? &chunks_[at.chunk - 1].back()
                                 : nullptr;
  if (before != nullptr && before->range.end == span.range.begin && same_access(*before)) {
    before->range.end = span.range.end;
    note_end(at.index != 0 ? at.chunk : at.chunk - 1);
  } else {
    insert(at, span);
  }
}

std::optional<Span> SpanMap::find(Range range, uint32_t after) const {
  if (latest_ <= after || chunks_.empty()) return std::nullopt;
  for (Position at = locate(range.begin); at.chunk < chunks_.size(); at = {at.chunk + 1, 0}) {
    for (const Span& span : std::span(chunks_[at.chunk]).subspan(at.index)) {
      if (span.range.begin >= range.end) return std::nullopt;
      if (span.epoch <= after) continue;
      return Span{{std::max(range.begin, span.range.begin), std::min(range.end, span.range.end)},
                  span.epoch,
                  span.site};
    }
  }
  return std::nullopt;
}

}  // namespace jumar::aicore
