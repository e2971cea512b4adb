#include "ops/common/lookup.h"

#include <atomic>

#include "core/loop.h"
#include "ops/common/pieces.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/common/lookup.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/simd-inl.h"

#ifndef JUMAR_LOOKUP_BLOCK
#define JUMAR_LOOKUP_BLOCK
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
  bool stream;
};

}  // namespace jumar::ops
#endif

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// Turns an index into a position in [0, length), or returns false.
HWY_INLINE bool resolve(int64_t& index, IndexRange range) {
  index += index >> 63 & (range.negative ? range.length : 0);
  return static_cast<uint64_t>(index) < static_cast<uint64_t>(range.length);
}

/// Each row has one index and is dense, so it is one copy.
template <typename Index>
HWY_NOINLINE bool copy_rows(const Block b) {
  const int64_t size = b.element_size;
  const int64_t bytes = b.columns * size;
  const bool stream = b.stream && bytes >= kShortestStreamedRow;
  // Enough lines in flight to cover the latency of memory.
  const int64_t ahead = std::max<int64_t>(1, 2048 / std::max(bytes, kCacheLine));
  const int64_t prefetched = std::min<int64_t>(bytes, 1024);
  const auto* index = reinterpret_cast<const Index*>(b.index);
  for (int64_t row = 0; row < b.rows; ++row) {
    if (int64_t next = index[std::min(row + ahead, b.rows - 1) * b.down.index];
        resolve(next, b.range)) {
      prefetch_bytes(b.origin, ((row + ahead) * b.down.origin + next * b.stride) * size,
                     prefetched);
    }
    int64_t choice = index[row * b.down.index];
    if (!resolve(choice, b.range)) return false;
    const std::byte* from = b.origin + (row * b.down.origin + choice * b.stride) * size;
    std::byte* to = b.out + row * b.down.out * size;
    stream ? stream_bytes(from, to, bytes) : copy_bytes(from, to, bytes);
  }
  if (stream) hwy::FlushStream();
  return true;
}

/// Any strides and any indices, from column `first` of one row.
template <typename T, typename Index>
HWY_NOINLINE bool pick_any(const Block& b, int64_t row, int64_t first) {
  const T* origin = reinterpret_cast<const T*>(b.origin) + row * b.down.origin;
  const Index* index = reinterpret_cast<const Index*>(b.index) + row * b.down.index;
  T* out = reinterpret_cast<T*>(b.out) + row * b.down.out;
  const Steps across = b.across;
  const IndexRange range = b.range;
  for (int64_t k = first, end = b.columns, stride = b.stride; k < end; ++k) {
    int64_t choice = index[k * across.index];
    if (!resolve(choice, range)) return false;
    out[k * across.out] = origin[k * across.origin + choice * stride];
  }
  return true;
}

/// Dense rows of indices and output. `kInRow` says that each row picks from a dense row of its own;
/// otherwise each column picks from a column. Scalar loads beat the gather instructions here.
template <typename T, typename Index, bool kInRow>
HWY_NOINLINE bool pick_dense(const Block& block) {
  constexpr int64_t kUnroll = 8;
  const Block b = block;
  const auto length = static_cast<uint64_t>(b.range.length);
  // Random reads within a row defeat the hardware's prefetcher, so a later row is fetched
  // meanwhile.
  const int64_t source_bytes = b.range.length * sizeof(T);
  const bool fetches = kInRow && b.down.origin != 0 && b.range.length <= 16 * b.columns;
  const int64_t fetch_step =
      fetches ? ceil_div(source_bytes, std::max<int64_t>(b.columns / kUnroll, 1)) : 0;
  const int64_t fetch_ahead = ceil_div(2048, source_bytes) * b.down.origin * sizeof(T);
  for (int64_t row = 0; row < b.rows; ++row) {
    const T* origin = reinterpret_cast<const T*>(b.origin) + row * b.down.origin;
    const Index* index = reinterpret_cast<const Index*>(b.index) + row * b.down.index;
    T* out = reinterpret_cast<T*>(b.out) + row * b.down.out;
    int64_t k = 0;
    for (int64_t fetch = fetch_ahead; k + kUnroll <= b.columns; k += kUnroll, fetch += fetch_step) {
      for (int64_t i = 0; i < fetch_step; i += kCacheLine) prefetch(origin, fetch + i);
      int64_t done = 0;
#pragma GCC unroll 8
      for (; done < kUnroll; ++done) {
        const int64_t choice = index[k + done];
        if (HWY_UNLIKELY(static_cast<uint64_t>(choice) >= length)) break;
        out[k + done] = origin[kInRow ? choice : k + done + choice * b.stride];
      }
      if (done < kUnroll) break;
    }
    if (k < b.columns && !pick_any<T, Index>(block, row, k)) return false;
  }
  return true;
}

template <typename T, typename Index>
bool pick(const Block& b) {
  if (b.across.index == 1 && b.across.out == 1) {
    if (b.across.origin == 0 && b.stride == 1) return pick_dense<T, Index, true>(b);
    if (b.across.origin == 1) return pick_dense<T, Index, false>(b);
  }
  for (int64_t row = 0; row < b.rows; ++row) {
    if (!pick_any<T, Index>(b, row, 0)) return false;
  }
  return true;
}

bool look_up_block(const Block& b) {
  return visit_index(b.index_type, [&]<typename Index>(Index) {
    if (b.across.index == 0 && b.across.origin == 1 && b.across.out == 1)
      return copy_rows<Index>(b);
    return visit_size(b.element_size, [&]<typename T>(T) { return pick<T, Index>(b); });
  });
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {
namespace {

HWY_EXPORT(look_up_block);

}  // namespace

bool look_up(const Lookup& lookup) {
  const auto& [origin, stride, index, range, out] = lookup;
  if (out.empty()) return true;
  if (range.length == 0) return false;
  const Loop<3> loop(out.shape, {origin.strides, index.strides, out.strides});
  const Loop<3> rows = loop.outer();
  const auto steps = [](const Loop<3>::Offsets& s) { return Steps{s[0], s[1], s[2]}; };
  const int64_t size = out.element_size();
  const Block whole{origin.data,
                    index.data,
                    out.data,
                    rows.row_length(),
                    loop.row_length(),
                    steps(rows.row_steps()),
                    steps(loop.row_steps()),
                    stride,
                    range,
                    size,
                    index.dtype,
                    should_stream(2 * out.bytes())};
  const int64_t width = std::min(whole.columns, (64 << 10) / size);
  std::atomic<bool> good = true;
  parallel_pieces(rows.count(), whole.columns, width, 2 * width * size, [&](const Piece& piece) {
    rows.for_rows(piece.top, piece.bottom, [&](const auto& at, int64_t height) {
      Block block = whole;
      block.origin += (at[0] + piece.left * whole.across.origin) * size;
      block.index += (at[1] + piece.left * whole.across.index) * size_of(whole.index_type);
      block.out += (at[2] + piece.left * whole.across.out) * size;
      block.rows = height;
      block.columns = piece.width;
      if (!HWY_DYNAMIC_DISPATCH(look_up_block)(block)) good = false;
    });
  });
  return good;
}

}  // namespace jumar::ops
#endif
