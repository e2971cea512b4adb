// Remembers, for each byte of an address space, the latest access of one kind.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "aicore/machine/instruction.h"

namespace jumar::aicore {

struct Span {
  Range range;
  uint32_t epoch = 0;  // of the pipe that made the access; it only grows
  uint32_t site = 0;
};

/// Disjoint spans in order of address. They are kept in short sorted chunks, so that a span takes
/// little more than its own size and an insertion moves few others.
class SpanMap {
 public:
  /// Replaces whatever lay in the span's range.
  void assign(const Span& span);
  void erase(Range range);
  void clear() { *this = {}; }

  /// The overlap with the first span in `range` whose epoch is later than `after`.
  std::optional<Span> find(Range range, uint32_t after = 0) const;

  size_t size() const { return size_; }
  /// No span has a later epoch.
  uint32_t latest() const { return latest_; }

  template <typename Visit>
  void for_each(Visit&& visit) const {
    for (const Chunk& chunk : chunks_) std::ranges::for_each(chunk, visit);
  }

 private:
  using Chunk = std::vector<Span>;  // never empty
  struct Position {
    size_t chunk;
    size_t index;
  };

  /// The first span that ends after `address`; past the last chunk's end if there is none.
  Position locate(uint64_t address) const;
  void insert(Position at, const Span& span);
  void insert_chunk(size_t at, Chunk spans);
  void note_end(size_t chunk) { ends_[chunk] = chunks_[chunk].back().range.end; }

  std::vector<Chunk> chunks_;
  std::vector<uint64_t> ends_;  // of each chunk, so that a search need not visit the chunks
  /// The last search in each of a few pages, since a kernel goes back and forth between its
  /// buffers. They may be out of date.
  mutable std::array<Position, 8> hints_{};
  size_t size_ = 0;
  uint32_t latest_ = 0;
};

}  // namespace jumar::aicore
