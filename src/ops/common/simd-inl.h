// What the native kernels need beyond Highway 1.0.3. Included once per target, after highway.h.
#if defined(JUMAR_OPS_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef JUMAR_OPS_SIMD_INL_H
#undef JUMAR_OPS_SIMD_INL_H
#else
#define JUMAR_OPS_SIMD_INL_H
#endif

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "ops/common/caches.h"
#include "ops/common/elements.h"

// Whether this target has real vectors. Without them the kernels are plain loops.
#undef JUMAR_VECTORS
#define JUMAR_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

inline constexpr int64_t kVectorBytes = std::max(HWY_MAX_BYTES, 16);

/// The lane type that holds the bits of a `T`.
template <typename T>
using Lane = std::conditional_t<kIsShortFloat<T>, uint16_t, T>;

/// Leaves out the line of an unaligned end, with which the next call is taken to start.
HWY_INLINE void prefetch_lines(const void* base, uint64_t offset, int64_t bytes) {
  for (int64_t i = 0; i < bytes; i += kCacheLine) prefetch(base, offset + i);
}

HWY_INLINE void prefetch_bytes(const void* base, uint64_t offset, int64_t bytes) {
  prefetch_lines(base, offset, bytes);
  prefetch(base, offset + bytes - 1);
}

/// The bytes from `address` up to the next multiple of `alignment`.
HWY_INLINE int64_t bytes_to_align(const void* address, int64_t alignment) {
  return static_cast<int64_t>(-reinterpret_cast<uintptr_t>(address) % alignment);
}

template <int64_t kBytes>
HWY_INLINE void copy_fixed(const std::byte* from, std::byte* to) {
  if constexpr (kBytes > kVectorBytes) {
    copy_fixed<kBytes / 2>(from, to);
    copy_fixed<kBytes / 2>(from + kBytes / 2, to + kBytes / 2);
  } else if constexpr (JUMAR_VECTORS && kBytes >= 16) {
    const hn::CappedTag<uint8_t, kBytes> d;
    hn::StoreU(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from)), d,
               reinterpret_cast<uint8_t*>(to));
  } else {
    std::memcpy(to, from, kBytes);
  }
}

/// Copies fewer than `2 * kPiece` bytes as two pieces that may overlap.
template <int64_t kPiece>
HWY_INLINE void copy_short(const std::byte* from, std::byte* to, int64_t bytes) {
  if (bytes >= kPiece) {
    copy_fixed<kPiece>(from, to);
    copy_fixed<kPiece>(from + bytes - kPiece, to + bytes - kPiece);
  } else if constexpr (kPiece > 1) {
    copy_short<kPiece / 2>(from, to, bytes);
  }
}

/// memcpy without the call, which costs as much as a short row does.
HWY_INLINE void copy_bytes(const std::byte* from, std::byte* to, int64_t bytes) {
  if (bytes < kVectorBytes) return copy_short<kVectorBytes / 2>(from, to, bytes);
  copy_fixed<kVectorBytes>(from, to);
  const int64_t last = bytes - kVectorBytes;
  if (last == 0) return;
  for (int64_t i = bytes_to_align(to + 1, kVectorBytes) + 1; i < last; i += kVectorBytes) {
    copy_fixed<kVectorBytes>(from + i, to + i);
  }
  copy_fixed<kVectorBytes>(from + last, to + last);
}

/// A store that goes past the caches if `stream` is set; then `to` must be aligned to the vector.
/// Call `hwy::FlushStream` before another thread is told of the result.
template <class D>
HWY_INLINE void store(hn::Vec<D> v, D d, hn::TFromD<D>* to, bool stream) {
  stream ? hn::Stream(v, d, to) : hn::StoreU(v, d, to);
}

/// `copy_bytes`, with the whole cache lines stored past the caches. With each, it fetches one
/// from `later`, if that is given.
HWY_INLINE void stream_bytes(const std::byte* from, std::byte* to, int64_t bytes,
                             [[maybe_unused]] const std::byte* later = nullptr) {
  int64_t done = 0;
#if JUMAR_VECTORS
  const hn::ScalableTag<uint8_t> d;
  done = std::min(bytes, bytes_to_align(to, kCacheLine));
  copy_bytes(from, to, done);
  for (const int64_t end = bytes - (bytes - done) % kCacheLine; done < end; done += kVectorBytes) {
    if (later != nullptr) prefetch(later, done);
    hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(from + done)), d,
               reinterpret_cast<uint8_t*>(to + done));
  }
#endif
  copy_bytes(from + done, to + done, bytes - done);
}

/// Below this, too much of a row is in lines that it shares, and that cannot be streamed.
inline constexpr int64_t kShortestStreamedRow = 512;

/// From this length on memcpy wins: the CPU's string move fills cache lines without reading them.
inline constexpr int64_t kShortestStringMove = 8 << 10;

/// Whether rows of this length are better streamed, in a kernel with this footprint.
inline bool should_stream_rows(int64_t footprint, int64_t row_bytes) {
  return row_bytes >= kShortestStreamedRow &&
         should_stream(row_bytes >= kShortestStringMove ? footprint * 2 / 3 : footprint);
}

HWY_INLINE void copy_row(const std::byte* from, std::byte* to, int64_t bytes, bool stream) {
  if (stream) return stream_bytes(from, to, bytes);
  if (bytes < kShortestStringMove) return copy_bytes(from, to, bytes);
  std::memcpy(to, from, bytes);
}

#if JUMAR_VECTORS

/// A full vector of the type that arithmetic on `T` is done in, and as many lanes of `T` itself.
template <typename T>
using WideTag = hn::ScalableTag<Wide<T>>;
template <typename T>
using NarrowTag = hn::Rebind<Lane<T>, WideTag<T>>;

template <typename T>
HWY_INLINE hn::Vec<NarrowTag<T>> load_lanes(const T* from) {
  auto v = hn::LoadU(NarrowTag<T>(), reinterpret_cast<const Lane<T>*>(from));
#if HWY_TARGET == HWY_AVX3
  // Or the compiler folds a later blend into a masked load, which on Zen is 6 times slower from
  // memory.
  asm("" : "+v"(v.raw));
#endif
  return v;
}

template <typename T, class D = WideTag<T>>
HWY_INLINE hn::Vec<D> widen_lanes(hn::Vec<hn::Rebind<Lane<T>, D>> v) {
  const D d;
  if constexpr (std::is_same_v<T, Half>) {
    return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), v));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), v)));
  } else {
    return v;
  }
}

template <typename T>
HWY_INLINE hn::Vec<WideTag<T>> load_wide(const T* from) {
  return widen_lanes<T>(load_lanes(from));
}

template <typename T>
HWY_INLINE hn::Vec<NarrowTag<T>> narrow_lanes(hn::Vec<WideTag<T>> v) {
  if constexpr (std::is_same_v<T, Half>) {
    return hn::BitCast(NarrowTag<T>(), hn::DemoteTo(hn::Rebind<hwy::float16_t, WideTag<T>>(), v));
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    // Highway's own demotion truncates.
    const hn::RebindToUnsigned<WideTag<T>> du;
    const auto bits = hn::BitCast(du, v);
    const auto bias =
        hn::Add(hn::Set(du, 0x7FFF), hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1)));
    const auto rounded = hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(v)),
                                        hn::Or(bits, hn::Set(du, 0x400000)), hn::Add(bits, bias));
    return hn::TruncateTo(NarrowTag<T>(), hn::ShiftRight<16>(rounded));
  } else {
    return v;
  }
}

/// The lanes of `yes` that have a bit in `kBits`, and the others of `no`. For AVX2, the two halves
/// of a vector of 16-bit lanes must have the same bits.
template <uint64_t kBits, class D>
HWY_INLINE hn::Vec<D> blend(D d, hn::Vec<D> yes, hn::Vec<D> no) {
#if HWY_TARGET == HWY_AVX2
  // Blends by an immediate are twice as quick as those by a mask.
  if constexpr (constexpr size_t kSize = sizeof(hn::TFromD<D>); kSize == 2 || kSize == 4) {
    const hn::RebindToUnsigned<D> du;
    auto bits = hn::BitCast(du, no);
    bits.raw = kSize == 2 ? _mm256_blend_epi16(bits.raw, hn::BitCast(du, yes).raw, kBits & 0xff)
                          : _mm256_blend_epi32(bits.raw, hn::BitCast(du, yes).raw, kBits & 0xff);
    return hn::BitCast(d, bits);
  }
#endif
  static constexpr auto kBytes = std::bit_cast<std::array<uint8_t, 8>>(kBits);
  return hn::IfThenElse(hn::LoadMaskBits(d, kBytes.data()), yes, no);
}

/// Lane i of the result is lane (i + kBy) % lanes of `v`.
template <int64_t kBy, class D>
HWY_INLINE hn::Vec<D> rotate(D d, hn::Vec<D> v) {
  constexpr int64_t kSize = sizeof(hn::TFromD<D>);
  constexpr int64_t kBytes = hn::MaxLanes(d) * kSize;
  constexpr int64_t kShift = kBy * kSize % kBytes;
  if constexpr (kShift == 0) {
    return v;
  } else if constexpr (kBytes <= 16) {
    return hn::CombineShiftRightBytes<kShift>(d, v, v);
  } else if constexpr (kShift % 4 == 0) {
    const hn::Repartition<uint32_t, D> d32;
    const auto order = hn::And(hn::Iota(d32, kShift / 4), hn::Set(d32, kBytes / 4 - 1));
    return hn::BitCast(d,
                       hn::TableLookupLanes(hn::BitCast(d32, v), hn::IndicesFromVec(d32, order)));
  } else {
    // Smaller lanes move only within 16-byte blocks, so the blocks are turned first.
    constexpr int64_t kWhole = kShift / 16 * 16 / kSize;
    return hn::CombineShiftRightBytes<kShift % 16>(d, rotate<kWhole + 16 / kSize>(d, v),
                                                   rotate<kWhole>(d, v));
  }
}

template <typename T, class D>
HWY_INLINE void add_lanes(D d, const T* values, Wide<T>* sums) {
  const auto added = hn::LoadU(hn::Rebind<Lane<T>, D>(), reinterpret_cast<const Lane<T>*>(values));
  hn::StoreU(hn::Add(hn::LoadU(d, sums), widen_lanes<T, D>(added)), d, sums);
}

/// Adds whole vectors from `i` on, then at most one each of half and a quarter of their size. One
/// that overlapped would stall the next addition to the same sums. Returns how far it came.
template <typename T, class D>
HWY_INLINE int64_t accumulate_lanes(D d, const T* values, Wide<T>* sums, int64_t i, int64_t count) {
  constexpr int64_t kLanes = hn::MaxLanes(d);
  for (; i + kLanes <= count; i += kLanes) add_lanes(d, values + i, sums + i);
  if constexpr (kLanes * sizeof(Wide<T>) > 16)
    return accumulate_lanes(hn::Half<D>(), values, sums, i, count);
  return i;
}

#endif

/// sums[i] += values[i]. As many values at `later` are fetched, a line for each line that is added:
/// all at once, they would hold up the loads and stores behind them.
template <typename T>
HWY_INLINE void accumulate(const T* values, Wide<T>* sums, int64_t count, const T* later) {
  int64_t i = 0;
#if JUMAR_VECTORS
  constexpr int64_t kPerLine = kCacheLine / sizeof(T);
  for (; i + kPerLine <= count; i += kPerLine) {
    prefetch(later, i * sizeof(T));
#pragma GCC unroll 8
    for (int64_t k = 0; k < kPerLine; k += hn::MaxLanes(WideTag<T>()))
      add_lanes(WideTag<T>(), values + i + k, sums + i + k);
  }
#endif
  prefetch_bytes(later, i * sizeof(T), (count - i) * sizeof(T));
#if JUMAR_VECTORS
  i = accumulate_lanes(WideTag<T>(), values, sums, i, count);
#endif
  for (; i < count; ++i) sums[i] += widen(values[i]);
}

/// Rounds the sums into `out`, and leaves them zero. A memset instead would wait for streamed
/// stores.
template <typename T>
HWY_INLINE void store_sums(Wide<T>* sums, T* out, int64_t count, [[maybe_unused]] bool stream) {
  int64_t i = 0;
#if JUMAR_VECTORS
  const WideTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  if (stream) {
    const int64_t head = std::min<int64_t>(count, bytes_to_align(out, kCacheLine) / sizeof(T));
    for (; i < head; ++i) out[i] = narrow<T>(std::exchange(sums[i], 0));
  }
  for (; i + kLanes <= count; i += kLanes) {
    store(narrow_lanes<T>(hn::LoadU(d, sums + i)), NarrowTag<T>(),
          reinterpret_cast<Lane<T>*>(out + i), stream);
    hn::StoreU(hn::Zero(d), d, sums + i);
  }
#endif
  for (; i < count; ++i) out[i] = narrow<T>(std::exchange(sums[i], 0));
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
