// Lookups in which an index selects a dense row, as an embedding's does.
#include "ops/lookup/block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/lookup/slices.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/outlet-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// Rows of `kPiece` bytes and up to `kTail` more. A loop over so few bytes would cost more than
/// they do, so each is one fixed copy, or two that overlap.
template <int64_t kPiece, int64_t kTail>
struct ShortRow {
  int64_t bytes;

  HWY_INLINE void copy(const std::byte* from, std::byte* to, const std::byte* later) const {
    prefetch_lines(later, 0, kPiece);
    if constexpr (kTail != 0 && kPiece >= 8) {
      for (int64_t i = 1; i < kPiece; i += kCacheLine) prefetch(later, bytes - i);
    }
    copy_fixed<kPiece>(from, to);
    if constexpr (kTail != 0) copy_fixed<kTail>(from + bytes - kTail, to + bytes - kTail);
  }
};

struct LongRow {
  int64_t bytes;
  bool stream;

  HWY_INLINE void copy(const std::byte* from, std::byte* to, const std::byte* later) const {
    if (stream) {
      prefetch(later, 0);
      prefetch(later, bytes - 1);
      return stream_bytes(from, to, bytes, later);
    }
    // Once a row has been started, the hardware fetches the rest.
    prefetch_bytes(later, 0, std::min<int64_t>(bytes, 4096));
    copy_row(from, to, bytes, false);
  }
};

/// The fewer instructions a short row takes, the more rows the CPU has under way. So `kOneTable`
/// fixes the steps of the usual case: dense indices into one table.
template <typename Index, bool kOneTable, typename Row>
HWY_NOINLINE bool copy_rows(const Block& b, const Row row, bool staged) {
  // Half the usual distance, since the output takes its share of the loads in flight.
  const int64_t ahead = ceil_div(kPrefetchBytes / 2, std::max(row.bytes, kCacheLine / 2));
  const int64_t stride = b.stride * b.element_size;
  const Steps down{kOneTable ? 0 : b.down.origin * b.element_size, kOneTable ? 1 : b.down.index,
                   b.down.out * b.element_size};
  const IndexRange range = b.range;
  const auto* index = reinterpret_cast<const Index*>(b.index);
  const std::byte* origin = b.origin;
  const int64_t batch = ceil_div(4096, row.bytes);
  Outlet out(b.out, batch * row.bytes, staged);
  for (int64_t rows = b.rows; rows > 0;) {
    const int64_t lead = ahead < rows ? ahead : 0;
    const int64_t count = std::min(batch, rows - lead);
    std::byte* to = out.next();
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; ++i) {
      int64_t choice = *index;
      if (HWY_UNLIKELY(!is_position(choice, range)) && !resolve(choice, range)) return false;
      // Unchecked: a bad or negative index only wastes the prefetch.
      const uint64_t later = reinterpret_cast<uintptr_t>(origin) + lead * down.origin +
                             static_cast<uint64_t>(index[lead * down.index]) * stride;
      row.copy(origin + choice * stride, to, reinterpret_cast<const std::byte*>(later));
      origin += down.origin;
      index += down.index;
      to += down.out;
    }
    out.advance(count * down.out);
    rows -= count;
  }
  return true;
}

template <typename Index, int64_t kPiece = 2>
bool copy_by_length(const Block& b) {
  const int64_t bytes = b.columns * b.element_size;
  if constexpr (kPiece <= 256) {
    if (bytes >= 2 * kPiece || bytes < kPiece) return copy_by_length<Index, 2 * kPiece>(b);
    const auto copy = [&](auto row) {
      return b.down.origin == 0 && b.down.index == 1
                 ? copy_rows<Index, true>(b, row, b.suits_staging())
                 : copy_rows<Index, false>(b, row, b.suits_staging());
    };
    if (bytes == kPiece) return copy(ShortRow<kPiece, 0>{bytes});
    if constexpr (kPiece >= kCacheLine) {
      if (bytes <= kPiece + kPiece / 4) return copy(ShortRow<kPiece, kPiece / 4>{bytes});
    }
    return copy(ShortRow<kPiece, kPiece>{bytes});
  } else {
    const bool stream = should_stream_rows(b.footprint, bytes);
    const bool good = copy_rows<Index, false>(b, LongRow{bytes, stream}, false);
    if (stream) hwy::FlushStream();
    return good;
  }
}

bool copy_block(const Block& b) {
  return b.index_type == DType::int32 ? copy_by_length<int32_t>(b) : copy_by_length<int64_t>(b);
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {

HWY_EXPORT(copy_block);

bool copy_slices(const Block& block) { return HWY_DYNAMIC_DISPATCH(copy_block)(block); }

}  // namespace jumar::ops
#endif
