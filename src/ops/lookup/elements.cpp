// Lookups in which each element has an index of its own.
#include "ops/lookup/block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/lookup/elements.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/outlet-inl.h"
#include "ops/lookup/positions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// One row of a block.
template <typename T, typename Index>
struct Row {
  const T* origin;
  const Index* index;
  T* out;

  HWY_INLINE Row(const Block& b, int64_t row, T* out)
      : origin(reinterpret_cast<const T*>(b.origin) + row * b.down.origin),
        index(reinterpret_cast<const Index*>(b.index) + row * b.down.index),
        out(out) {}

  HWY_INLINE void step_down(const Block& b) {
    origin += b.down.origin;
    index += b.down.index;
    out += b.down.out;
  }

  /// Any strides and any indices, from column `first` on.
  HWY_INLINE bool pick_rest(const Block& b, int64_t first) const {
    for (int64_t k = first; k < b.columns; ++k) {
      int64_t choice = index[k * b.across.index];
      if (!resolve(choice, b.range)) return false;
      out[k * b.across.out] = origin[k * b.across.origin + choice * b.stride];
    }
    return true;
  }
};

/// How far ahead a view with dense rows is prefetched, in bytes.
HWY_INLINE int64_t lead(const Block& b, int64_t down, int64_t size) {
  constexpr int64_t kElements = 512;
  return size * (down == b.columns ? kElements : ceil_div(kElements, b.columns) * down);
}

template <typename T, typename Index>
HWY_NOINLINE bool pick_strided(const Block b) {
  Row<T, Index> row(b, 0, reinterpret_cast<T*>(b.out));
  for (int64_t left = b.rows; left > 0; --left, row.step_down(b)) {
    if (!row.pick_rest(b, 0)) return false;
  }
  return true;
}

constexpr int64_t kUnroll = 8;

/// What the elements of a dense row pick from.
enum class Source : uint8_t { kDenseRow, kStridedRow, kColumns };

/// The bytes that one row picks from.
HWY_INLINE int64_t source_bytes(const Block& b) {
  return b.range.length * b.stride * b.element_size;
}

/// Whether most lines of a row's source will never be read.
HWY_INLINE bool is_sparse(const Block& b) { return source_bytes(b) > b.columns * kCacheLine; }

/// Random reads defeat the hardware's prefetcher, so the source of later rows is fetched whole, bit
/// by bit, unless the picks are sparse. Both are in bytes.
struct Fetching {
  int64_t lead = 0;
  int64_t step = 0;  ///< For each `kUnroll` elements.

  HWY_INLINE explicit Fetching(const Block& b) {
    const int64_t bytes = source_bytes(b);
    const int64_t steps = std::max<int64_t>(b.columns / kUnroll, 1);
    if (b.next_plane != 0) {
      lead = b.next_plane * b.element_size;
      step = std::min(ceil_div(bytes, b.rows * steps), kUnroll * kCacheLine);
    } else if (b.down.origin != 0 && b.stride > 0 && !is_sparse(b)) {
      lead = ceil_div(kPrefetchBytes, bytes) * b.down.origin * b.element_size;
      step = ceil_div(bytes, steps);
    }
  }
};

/// Scalar loads are as fast here as the gather instructions are at their best.
template <typename T, typename Index, Source kSource>
HWY_NOINLINE bool pick_in_rows(const Block b) {
  const Fetching fetching(b);
  const int64_t index_lead = lead(b, b.down.index, sizeof(Index));
  const int64_t out_lead = lead(b, b.down.out, sizeof(T));
  int64_t fetch = fetching.lead;
  Outlet out(b.out, b.columns * sizeof(T), b.suits_staging());
  for (int64_t i = 0; i < b.rows; ++i, out.advance(b.down.out * sizeof(T))) {
    const Row<T, Index> row(b, i, out.next<T>());
    if constexpr (kSource == Source::kColumns) {
      // In a strip no next row starts in the line where this one ends.
      prefetch(row.index + b.columns - 1, index_lead);
      prefetch(row.out + b.columns - 1, out_lead);
    } else {
      fetch = fetching.lead;
    }
    int64_t k = 0;
    for (; k + kUnroll <= b.columns; k += kUnroll, fetch += fetching.step) {
      prefetch(row.origin, fetch);
      for (int64_t more = kCacheLine; more < fetching.step; more += kCacheLine)
        prefetch(row.origin, fetch + more);
      prefetch(row.index + k, index_lead);
      prefetch(row.out + k, out_lead);
      int64_t done = 0;
#pragma GCC unroll 8
      for (; done < kUnroll; ++done) {
        const int64_t choice = row.index[k + done];
        if (HWY_UNLIKELY(!is_position(choice, b.range))) break;
        row.out[k + done] = row.origin[(kSource == Source::kDenseRow ? choice : choice * b.stride) +
                                       (kSource == Source::kColumns ? k + done : 0)];
      }
      if (done < kUnroll) break;
    }
    if (k < b.columns && !row.pick_rest(b, k)) return false;
  }
  return true;
}

#if HWY_TARGET == HWY_AVX3

/// One permute picks a vector from two, so the cost grows with the row. The bounds are where scalar
/// loads catch up.
template <typename T>
bool suits_permutes(const Block& b) {
  constexpr int64_t kLanes = kVectorBytes / sizeof(T);
  return b.has_dense_rows() && b.across.origin == 0 && b.stride == 1 && b.columns >= 2 * kLanes &&
         b.range.length <= (sizeof(T) == 2 ? 1280 : 256);
}

/// Replaces each of the positions by that element of `row`. Every pair of vectors in the row gets
/// its turn at the lanes whose position lies in it.
template <typename T, class V, size_t kCount>
HWY_INLINE void permute(const T* row, int64_t length, V (&lanes)[kCount]) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  V pairs[kCount];
#pragma GCC unroll 4
  for (size_t v = 0; v < kCount; ++v) pairs[v] = hn::AndNot(hn::Set(d, 2 * kLanes - 1), lanes[v]);
  V pair = hn::Zero(d);
  const auto take = [&](V low, V high) HWY_ATTR {
#pragma GCC unroll 4
    for (size_t v = 0; v < kCount; ++v) {
      const auto mask = hn::Eq(pairs[v], pair).raw;
      if constexpr (sizeof(T) == 2) {
        lanes[v].raw = _mm512_mask2_permutex2var_epi16(low.raw, lanes[v].raw, mask, high.raw);
      } else {
        lanes[v].raw = _mm512_mask2_permutex2var_epi32(low.raw, lanes[v].raw, mask, high.raw);
      }
    }
    pair = hn::Add(pair, hn::Set(d, 2 * kLanes));
  };
  const auto load_rest = [&](int64_t at) HWY_ATTR {
    return at < length ? hn::MaskedLoad(hn::FirstN(d, length - at), d, row + at) : hn::Zero(d);
  };
  int64_t at = 0;
  for (; at + 2 * kLanes <= length; at += 2 * kLanes)
    take(hn::LoadU(d, row + at), hn::LoadU(d, row + at + kLanes));
  if (at < length) take(load_rest(at), load_rest(at + kLanes));
}

template <typename T, typename Index>
HWY_NOINLINE bool pick_by_permutes(const Block b) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  constexpr int kAtOnce = 4;
  const Fetching fetching(b);
  const int64_t step = fetching.step * (kLanes / kUnroll);
  const int64_t index_lead = 2 * lead(b, b.down.index, sizeof(Index));
  Outlet out(b.out, b.columns * sizeof(T), b.suits_staging());
  for (int64_t i = 0; i < b.rows; ++i, out.advance(b.down.out * sizeof(T))) {
    const Row<T, Index> row(b, i, out.next<T>());
    int64_t fetch = fetching.lead;
    for (int64_t first = 0; first < b.columns; first += kAtOnce * kLanes) {
      const auto column = [&](int v) { return std::min(first + v * kLanes, b.columns - kLanes); };
      hn::Vec<decltype(d)> lanes[kAtOnce];
      PositionLoader<T> positions(b.range);
#pragma GCC unroll 4
      for (int v = 0; v < kAtOnce; ++v, fetch += step) {
        prefetch_lines(row.origin, fetch, step);
        const Index* index = row.index + column(v);
        prefetch_lines(index, index_lead, kLanes * sizeof(Index));
        lanes[v] = positions.load(index);
      }
      if (!positions.all_in_range()) return false;
      permute(row.origin, b.range.length, lanes);
#pragma GCC unroll 4
      for (int v = 0; v < kAtOnce; ++v) hn::StoreU(lanes[v], d, row.out + column(v));
    }
  }
  return true;
}

#endif

/// A few picks from each of many long rows. Each is a miss, so they are all asked for a while
/// before.
template <typename T, typename Index>
HWY_NOINLINE bool pick_sparsely(const Block b) {
  constexpr int64_t kPicksAhead = 64;
  const int64_t ahead = ceil_div(kPicksAhead, b.columns);
  Outlet out(b.out, b.columns * sizeof(T), b.suits_staging());
  for (int64_t i = 0; i < b.rows; ++i, out.advance(b.down.out * sizeof(T))) {
    const Row<T, Index> row(b, i, out.next<T>());
    const Row<T, Index> later(b, std::min(i + ahead, b.rows - 1), nullptr);
    int64_t k = 0;
#pragma GCC unroll 4
    for (; k < b.columns; ++k) {
      prefetch(later.origin, static_cast<uint64_t>(later.index[k]) * sizeof(T));
      const int64_t choice = row.index[k];
      if (HWY_UNLIKELY(!is_position(choice, b.range))) break;
      row.out[k] = row.origin[choice];
    }
    if (k < b.columns && !row.pick_rest(b, k)) return false;
  }
  return true;
}

/// At most `kUnroll` picks from each short row, as when taking the best few of some scores. Here
/// the loop around a row would cost as much as its picks.
template <typename T, typename Index>
HWY_NOINLINE bool pick_few(const Block b) {
  const Fetching fetching(b);
  const int64_t index_lead = lead(b, b.down.index, sizeof(Index));
  const int64_t out_lead = lead(b, b.down.out, sizeof(T));
  Row<T, Index> row(b, 0, reinterpret_cast<T*>(b.out));
  for (int64_t left = b.rows; left > 0; --left, row.step_down(b)) {
    for (int64_t i = 0; i < fetching.step; i += 2 * kCacheLine)
      prefetch_lines(row.origin, fetching.lead + i, 2 * kCacheLine);
    prefetch(row.index, index_lead);
    prefetch(row.out, out_lead);
#pragma GCC unroll 8
    for (int64_t k = 0; k < kUnroll; ++k) {
      if (k == b.columns) break;
      const int64_t choice = row.index[k];
      if (HWY_UNLIKELY(!is_position(choice, b.range))) {
        if (!row.pick_rest(b, k)) return false;
        break;
      }
      row.out[k] = row.origin[choice];
    }
  }
  return true;
}

bool pick_block(const Block& b) {
  return visit_index(b.index_type, [&]<typename Index>(Index) {
    return visit_size(b.element_size, [&]<typename T>(T) {
#if HWY_TARGET == HWY_AVX3
      if constexpr (sizeof(T) == 2 || sizeof(T) == 4) {
        if (suits_permutes<T>(b)) return pick_by_permutes<T, Index>(b);
      }
#endif
      if (b.has_dense_columns() && b.columns >= kUnroll)
        return pick_in_rows<T, Index, Source::kColumns>(b);
      if (!b.has_dense_rows() || b.across.origin != 0) return pick_strided<T, Index>(b);
      if (b.stride == 1 && b.down.origin != 0) {
        if (is_sparse(b)) return pick_sparsely<T, Index>(b);
        if (b.columns <= kUnroll) return pick_few<T, Index>(b);
      }
      if (b.columns < kUnroll) return pick_strided<T, Index>(b);
      return b.stride == 1 ? pick_in_rows<T, Index, Source::kDenseRow>(b)
                           : pick_in_rows<T, Index, Source::kStridedRow>(b);
    });
  });
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {

HWY_EXPORT(pick_block);

bool pick_elements(const Block& block) { return HWY_DYNAMIC_DISPATCH(pick_block)(block); }

}  // namespace jumar::ops
#endif
