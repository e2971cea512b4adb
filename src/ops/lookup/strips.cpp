// Lookups in a strip of columns, which is packed first so that it stays in the cache.
#include <bit>

#include "ops/lookup/block.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/lookup/strips.cpp"
#include <hwy/foreach_target.h>

#include "ops/lookup/positions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

#if JUMAR_VECTORS

/// A matrix as strands, each with a few of its columns: one from every 16 bytes of a vector. A
/// strand of the source fits L1 where a strip of whole cache lines does not. They are made by
/// transposing tiles that are 16 bytes wide, since such shuffles are the cheapest on every CPU.
template <typename T>
class Strands {
  using Tag = hn::ScalableTag<T>;
  using Vector = hn::Vec<Tag>;

 public:
  static constexpr int64_t kLanes = hn::MaxLanes(Tag());
  static constexpr int64_t kSide = 16 / sizeof(T);   ///< Of a tile.
  static constexpr int64_t kTiles = kLanes / kSide;  ///< In a vector.

  /// An odd number of lines from one strand to the next keeps them in different sets of the cache.
  HWY_INLINE Strands(int64_t rows, int64_t columns)
      : columns_(columns),
        pitch_((ceil_div(length_for(rows) * sizeof(T), kCacheLine) | 1) * kCacheLine / sizeof(T)),
        storage_(DType::uint8, {count() * pitch_ * int64_t{sizeof(T)}}) {}

  static HWY_INLINE int64_t length_for(int64_t rows) { return ceil_div(rows, kSide) * kLanes; }
  HWY_INLINE int64_t count() const { return ceil_div(columns_, kLanes) * kSide; }
  HWY_INLINE T* operator[](int64_t strand) const {
    return storage_.view().template as<T>() + strand * pitch_;
  }

  /// Where in its strand each lane's column has the element of these rows.
  static HWY_INLINE Vector offsets_of(Vector rows) {
    const auto within = hn::Set(Tag(), kSide - 1);
    const auto vector = hn::ShiftLeft<std::countr_zero(uint64_t{kTiles})>(hn::AndNot(within, rows));
    const auto tile = hn::AndNot(within, hn::Iota(Tag(), 0));
    return hn::OrAnd(hn::Or(vector, tile), within, rows);
  }

  /// Takes the vectors `read(row, column)`.
  template <typename Read>
  HWY_INLINE void fill(int64_t rows, const Read& read) {
    for_each_tile(rows, [&](const auto& row, int64_t column, T* at, int64_t pitch) HWY_ATTR {
      transpose([&](int64_t i) HWY_ATTR { return read(row(i), column); },
                [&](int64_t i, Vector v) HWY_ATTR { hn::StoreU(v, Tag(), at + i * pitch); });
    });
  }

  /// Gives them back, to `write(row, column, vector)`.
  template <typename Write>
  HWY_INLINE void drain(int64_t rows, const Write& write) const {
    for_each_tile(rows, [&](const auto& row, int64_t column, T* at, int64_t pitch) HWY_ATTR {
      transpose([&](int64_t i) HWY_ATTR { return hn::LoadU(Tag(), at + i * pitch); },
                [&](int64_t i, Vector v) HWY_ATTR { write(row(i), column, v); });
    });
  }

 private:
  template <typename Read, typename Write>
  static HWY_INLINE void transpose(const Read& read, const Write& write) {
    Vector rows[kSide];
#pragma GCC unroll 8
    for (int64_t i = 0; i < kSide; ++i) rows[i] = read(i);
#pragma GCC unroll 3
    for (int64_t round = 1; round < kSide; round *= 2) {
      Vector mixed[kSide];
#pragma GCC unroll 4
      for (int64_t i = 0; i < kSide / 2; ++i) {
        mixed[2 * i] = hn::InterleaveLower(Tag(), rows[i], rows[i + kSide / 2]);
        mixed[2 * i + 1] = hn::InterleaveUpper(Tag(), rows[i], rows[i + kSide / 2]);
      }
#pragma GCC unroll 8
      for (int64_t i = 0; i < kSide; ++i) rows[i] = mixed[i];
    }
#pragma GCC unroll 8
    for (int64_t i = 0; i < kSide; ++i) write(i, rows[i]);
  }

  /// Past the ends, the last row is taken again, and the last vector overlaps the one before.
  template <typename Visit>
  HWY_INLINE void for_each_tile(int64_t rows, const Visit& visit) const {
    const int64_t columns = columns_, pitch = pitch_;
    T* const first = (*this)[0];
    for (int64_t top = 0; top < rows; top += kSide) {
      const auto row = [=](int64_t i) { return std::min(top + i, rows - 1); };
      T* at = first + top * kTiles;
      for (int64_t left = 0; left < columns; left += kLanes, at += kSide * pitch)
        visit(row, std::min(left, columns - kLanes), at, pitch);
    }
  }

  int64_t columns_;
  int64_t pitch_;
  Array storage_;
};

/// Replaces offsets into `table` by what lies there, a word at a time to save loads and stores.
template <typename T>
HWY_NOINLINE void look_up_in_place(const T* table, T* picks, int64_t count) {
  constexpr int64_t kPerWord = 4 / sizeof(T);
#pragma GCC unroll 8
  for (T* end = picks + count; picks < end; picks += kPerWord) {
    uint32_t word = 0;
    std::memcpy(&word, picks, sizeof word);
    word = kPerWord == 1 ? table[word] : table[word & 0xffff] | uint32_t{table[word >> 16]} << 16;
    std::memcpy(picks, &word, sizeof word);
  }
}

/// The strands have lanes of `T`, which may be wider than an `Element`.
template <typename Element, typename T, typename Index>
HWY_NOINLINE bool pick_in_strands(const Block b) {
  const hn::ScalableTag<T> d;
  const hn::Rebind<Element, decltype(d)> narrow;
  constexpr bool kWidens = sizeof(Element) < sizeof(T);
  const int64_t ahead = ceil_div(kPrefetchBytes / 2, b.columns * sizeof(Element));
  const auto fetching = [ahead]<typename U>(U* at, int64_t down) HWY_ATTR {
    prefetch_bytes(at, ahead * down * sizeof(U), Strands<T>::kLanes * sizeof(U));
    return at;
  };
  Strands<T> source(b.range.length, b.columns);
  const auto* origin = reinterpret_cast<const Element*>(b.origin);
  source.fill(b.range.length, [&](int64_t row, int64_t column) HWY_ATTR {
    const auto v = hn::LoadU(narrow, fetching(origin + row * b.stride + column, b.stride));
    if constexpr (kWidens) {
      return hn::PromoteTo(d, v);
    } else {
      return v;
    }
  });
  // Enough rows at a time for a strand's way into L1 to pay.
  const int64_t height = ceil_div(b.rows, ceil_div(b.rows, std::max<int64_t>(b.range.length, 128)));
  Strands<T> picks(height, b.columns);
  for (int64_t top = 0; top < b.rows; top += height) {
    const int64_t rows = std::min(height, b.rows - top);
    const Index* index = reinterpret_cast<const Index*>(b.index) + top * b.down.index;
    Element* out = reinterpret_cast<Element*>(b.out) + top * b.down.out;
    PositionLoader<T> positions(b.range);
    picks.fill(rows, [&](int64_t row, int64_t column) HWY_ATTR {
      const Index* at = fetching(index + row * b.down.index + column, b.down.index);
      return Strands<T>::offsets_of(positions.load(at));
    });
    if (!positions.all_in_range()) return false;
    for (int64_t strand = 0; strand < picks.count(); ++strand)
      look_up_in_place(source[strand], picks[strand], Strands<T>::length_for(rows));
    picks.drain(rows, [&](int64_t row, int64_t column, auto v) HWY_ATTR {
      Element* at = fetching(out + row * b.down.out + column, b.down.out);
      if constexpr (kWidens) {
        hn::StoreU(hn::TruncateTo(narrow, v), narrow, at);
      } else {
        hn::StoreU(v, d, at);
      }
    });
  }
  return true;
}

/// The offsets into a strand take the place of its elements, so they must fit its lanes.
template <typename Element, typename T>
bool suits_strands(const Block& b) {
  return b.element_size == sizeof(Element) && b.columns >= Strands<T>::kLanes &&
         Strands<T>::length_for(b.range.length) - 1 <= std::numeric_limits<T>::max();
}

template <typename Element, typename T>
bool pick_by_index(const Block& b) {
  return visit_index(b.index_type,
                     [&]<typename Index>(Index) { return pick_in_strands<Element, T, Index>(b); });
}

#endif

bool pack_and_pick(const Block& block) {
#if JUMAR_VECTORS
  if (suits_strands<uint8_t, uint16_t>(block)) return pick_by_index<uint8_t, uint16_t>(block);
  if (suits_strands<uint16_t, uint16_t>(block)) return pick_by_index<uint16_t, uint16_t>(block);
  if (suits_strands<uint32_t, uint32_t>(block)) return pick_by_index<uint32_t, uint32_t>(block);
#endif
  const int64_t pitch = block.stride * block.element_size;
  const int64_t bytes = block.columns * block.element_size;
  const int64_t ahead = ceil_div(kPrefetchBytes, bytes);
  const Array storage(DType::uint8, {block.range.length * bytes});
  std::byte* strip = storage.view().data;
  for (int64_t row = 0, rows = block.range.length; row < rows; ++row) {
    prefetch_bytes(block.origin, (row + ahead) * pitch, bytes);
    copy_bytes(block.origin + row * pitch, strip + row * bytes, bytes);
  }
  Block packed = block;
  packed.origin = strip;
  packed.stride = block.columns;
  return pick_elements(packed);
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {

HWY_EXPORT(pack_and_pick);

bool pick_packed(const Block& block) { return HWY_DYNAMIC_DISPATCH(pack_and_pick)(block); }

}  // namespace jumar::ops
#endif
