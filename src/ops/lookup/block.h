// The inner kernels of a lookup. Each returns false at an index that is out of range.
#pragma once

#include "ops/common/caches.h"
#include "ops/common/contract.h"

namespace jumar::ops {

/// Element strides of the three views.
struct Steps {
  int64_t origin, index, out;
};

/// A rectangle of a lookup, which one thread does.
struct Block {
  const std::byte* origin;
  const std::byte* index;
  std::byte* out;
  int64_t rows, columns;
  Steps down, across;
  int64_t stride;
  IndexRange range;
  int64_t element_size;
  DType index_type;
  int64_t footprint;       ///< The bytes that the whole lookup reads and writes.
  int64_t next_plane = 0;  ///< From `origin` to that of the block after, if that is worth fetching.

  /// Each row has one index, and is dense on both sides.
  bool has_slices() const { return across.index == 0 && across.origin == 1 && across.out == 1; }
  /// Each element has its own index, and the rows of both are dense.
  bool has_dense_rows() const { return across.index == 1 && across.out == 1; }
  /// And every row picks from the same dense columns.
  bool has_dense_columns() const {
    return has_dense_rows() && across.origin == 1 && down.origin == 0;
  }
  /// Whether dense rows are better streamed through an `Outlet`. For single elements that
  /// pays only from twice the size, and for a small block never.
  bool suits_staging() const {
    return should_stream(has_slices() ? footprint : footprint / 2) && down.out == columns &&
           rows * columns * element_size >= caches().level2 / 64;
  }
};

/// Whether an index lies in [0, length) as it is.
inline bool is_position(int64_t index, IndexRange range) {
  return static_cast<uint64_t>(index) < static_cast<uint64_t>(range.length);
}

/// Turns an index into a position in [0, length), or returns false.
inline bool resolve(int64_t& index, IndexRange range) {
  index += index >> 63 & (range.negative ? range.length : 0);
  return is_position(index, range);
}

/// For a block that `has_slices`.
bool copy_slices(const Block& block);

/// For any block.
bool pick_elements(const Block& block);

/// For a block that `has_dense_columns`, which it first packs.
bool pick_packed(const Block& block);

}  // namespace jumar::ops
