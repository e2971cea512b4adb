#pragma once

#include "core/shape.h"
#include "core/thread_pool.h"

namespace jumar::ops {

/// Part of a matrix.
struct Piece {
  int64_t top, bottom;  ///< The rows [top, bottom).
  int64_t left, width;
};

/// Cuts a matrix into strips of `width` columns, and shares their rows among the threads, so that a
/// few long rows keep them as busy as many short ones. `row_bytes` is the traffic of a strip's row.
template <typename Work>
void parallel_pieces(int64_t rows, int64_t columns, int64_t width, int64_t row_bytes,
                     const Work& work) {
  parallel_for(
      rows * ceil_div(columns, width), grain_for(row_bytes), [&](int64_t begin, int64_t end) {
        for (int64_t strip = begin / rows; strip * rows < end; ++strip) {
          const int64_t left = strip * width;
          work(Piece{std::max<int64_t>(begin - strip * rows, 0), std::min(end - strip * rows, rows),
                     left, std::min(width, columns - left)});
        }
      });
}

}  // namespace jumar::ops
