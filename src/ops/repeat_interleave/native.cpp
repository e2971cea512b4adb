// Threads share out the output, not the input, so uneven counts do not unbalance them.
#include "ops/common/pieces.h"
#include "ops/repeat_interleave/repeat_interleave.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/repeat_interleave/native.cpp"
#include <hwy/foreach_target.h>

#include "ops/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// How many eighths of the rows are stored past the caches. Around the size of the cache that is
/// the part which does not fit: the rest then stays, and both ways to memory work at once.
int64_t streamed_eighths(int64_t footprint, int64_t row_bytes) {
  if (should_stream_rows(footprint, row_bytes)) return 8;
  const int64_t excess = footprint - caches().last_level * 3 / 4;
  return excess > 0 && row_bytes >= kShortestStreamedRow ? 8 * excess / footprint : 0;
}

/// The output rows [begin, end) along one axis of runs. Sizes are in bytes.
struct Stretch {
  const Runs& runs;
  const std::byte* from;
  std::byte* to;
  int64_t begin, end;
  int64_t pitch;
  int64_t width;
  int64_t streamed = 0;  ///< In eighths.

  bool streams(int64_t turn) const { return (turn * streamed & 7) < streamed; }
};

/// Rows of any width, one copy at a time.
HWY_NOINLINE void repeat_rows(const Stretch s) {
  if (s.begin >= s.end) return;
  auto [entry, left] = s.runs.locate(s.begin);
  // Streamed and cached rows alternate in groups of about 64 KB. Short stretches are far slower.
  const int group = std::bit_width(static_cast<uint64_t>((32 << 10) / s.width));
  for (int64_t row = s.begin; row < s.end; ++row, --left) {
    while (left == 0) left = s.runs.count(++entry);
    copy_row(s.from + entry * s.pitch, s.to + row * s.pitch, s.width,
             s.streamed != 0 && s.streams(row >> group));
  }
}

#if JUMAR_VECTORS

/// Writes up to `kCopies` rows side by side, and returns how many. The hardware fetches ahead for
/// each, so more lines are under way than for one row after another.
template <int kCopies>
HWY_NOINLINE int64_t fan_out(const Stretch s, const std::byte* from, int64_t row, int64_t count) {
  if (count < kCopies) return fan_out<kCopies - 1>(s, from, row, count);
  const hn::CappedTag<uint8_t, 32> d;  // Whole lines at a time measure slower.
  const int64_t middle = (s.width / kCacheLine - 1) * kCacheLine;
  const uint8_t* sources[kCopies];
  uint8_t* targets[kCopies];
  bool streams[kCopies];
  for (int k = 0; k < kCopies; ++k) {
    std::byte* to = s.to + (row + k) * s.pitch;
    const int64_t head = bytes_to_align(to, kCacheLine);
    copy_bytes(from, to, head);
    copy_bytes(from + head + middle, to + head + middle, s.width - head - middle);
    sources[k] = reinterpret_cast<const uint8_t*>(from + head);
    targets[k] = reinterpret_cast<uint8_t*>(to + head);
    streams[k] = s.streams(row + k);
  }
  for (int64_t i = 0; i < middle; i += hn::MaxLanes(d)) {
    hn::Vec<decltype(d)> values[kCopies];
#pragma GCC unroll 4
    for (int k = 0; k < kCopies; ++k) values[k] = hn::LoadU(d, sources[k] + i);
#pragma GCC unroll 4
    for (int k = 0; k < kCopies; ++k) store(values[k], d, targets[k] + i, streams[k]);
  }
  return kCopies;
}

template <>
int64_t fan_out<1>(const Stretch s, const std::byte* from, int64_t row, int64_t /*count*/) {
  copy_row(from, s.to + row * s.pitch, s.width, s.streams(row));
  return 1;
}

void repeat_long_rows(const Stretch& s) {
  auto [entry, left] = s.runs.locate(s.begin);
  for (int64_t row = s.begin; row < s.end;) {
    while (left == 0) left = s.runs.count(++entry);
    const int64_t done = fan_out<4>(s, s.from + entry * s.pitch, row, std::min(left, s.end - row));
    row += done;
    left -= done;
  }
}

/// Rows of one `T`. A whole vector is stored for each, and the next run overwrites the excess, so a
/// count that fits the vector costs no branch.
template <typename T, int64_t kBytes, typename Count>
HWY_NOINLINE void splat_runs(Stretch s, const Count* counts, int64_t count_step) {
  const hn::CappedTag<T, kBytes / sizeof(T)> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const T* from = reinterpret_cast<const T*>(s.from);
  T* const out = reinterpret_cast<T*>(s.to);
  auto [entry, count] = s.runs.locate(s.begin);
  int64_t at = s.begin;
  if (s.runs.longest() <= kLanes) {  // Then one test serves several runs.
    constexpr int64_t kAtOnce = 8;
    while (at + kAtOnce * kLanes < s.end) {
      prefetch_lines(out + at, kPrefetchBytes / 2, kAtOnce * kBytes / 2);
      prefetch(counts + entry * count_step, kPrefetchBytes / 2);
#pragma GCC unroll 8
      for (int64_t i = 0; i < kAtOnce; ++i) {
        hn::StoreU(hn::Set(d, from[entry + i]), d, out + at);
        at += count;
        count = counts[(entry + i + 1) * count_step];
      }
      entry += kAtOnce;
    }
  }
  for (const int64_t limit = s.end - kLanes; at + count <= limit;
       count = counts[++entry * count_step]) {
    const auto value = hn::Set(d, from[entry]);
    hn::StoreU(value, d, out + at);
    for (int64_t i = kLanes; HWY_UNLIKELY(i < count); i += kLanes)
      hn::StoreU(value, d, out + at + i);
    at += count;
  }
  for (; at < s.end; count = at < s.end ? counts[++entry * count_step] : 0) {
    count = std::min(count, s.end - at);
    int64_t i = 0;
    for (; i + kLanes <= count; i += kLanes) hn::StoreU(hn::Set(d, from[entry]), d, out + at + i);
    for (; i < count; ++i) out[at + i] = from[entry];
    at += count;
  }
}

template <typename T, typename Count>
void splat(const Stretch& s, const Count* counts, int64_t count_step) {
  // An unaligned store of a whole cache line always touches two.
  if (s.runs.longest() * sizeof(T) <= 32) return splat_runs<T, 32>(s, counts, count_step);
  splat_runs<T, kVectorBytes>(s, counts, count_step);
}

template <typename T>
void splat(const Stretch& s) {
  const Tensor& counts = s.runs.counts();
  const int64_t only = s.runs.longest();
  if (s.runs.uniform()) return splat<T>(s, &only, 0);
  if (counts.dtype == DType::int32) return splat<T>(s, counts.as<int32_t>(), 1);
  splat<T>(s, counts.as<int64_t>(), 1);
}

constexpr int64_t kMostShuffles = 16;

/// One small count for all: each vector of input becomes that many of output, by a shuffle for
/// each.
template <class D>
HWY_NOINLINE void shuffle_runs(D d, Stretch s) {
  using T = hn::TFromD<D>;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const int64_t count = s.runs.longest();
  const int64_t row_lanes = s.width / sizeof(T);
  HWY_ALIGN T order[kMostShuffles * kLanes];
  for (int64_t i = 0; i < count * kLanes; ++i)
    order[i] = i / (count * row_lanes) * row_lanes + i % row_lanes;

  const int64_t group = kLanes / row_lanes * count;  // Rows of output for each vector of input.
  const int64_t first = std::min(round_up(s.begin, group), s.end);
  const int64_t last = std::max(first, s.end / group * group);
  const T* from = reinterpret_cast<const T*>(s.from) + first / count * row_lanes;
  T* to = reinterpret_cast<T*>(s.to) + first * row_lanes;
  for (int64_t row = first; row < last; row += group, from += kLanes) {
    const auto values = hn::LoadU(d, from);
    for (int64_t k = 0; k < count; ++k, to += kLanes) {
      const auto lanes = hn::Load(d, order + k * kLanes);
      if constexpr (sizeof(T) == 1) {
        hn::StoreU(hn::TableLookupBytes(values, lanes), d, to);
      } else {
        hn::StoreU(hn::TableLookupLanes(values, hn::IndicesFromVec(d, lanes)), d, to);
      }
    }
  }
  repeat_rows({s.runs, s.from, s.to, s.begin, first, s.pitch, s.width});
  repeat_rows({s.runs, s.from, s.to, last, s.end, s.pitch, s.width});
}

#endif

void repeat_stretch(const Stretch& s) {
#if JUMAR_VECTORS
  if (s.width >= kShortestStringMove) return repeat_long_rows(s);
  const bool lane_sized = s.width == s.pitch && kVectorBytes % s.width == 0;
  const int64_t count = s.runs.longest();
  if (lane_sized && s.runs.uniform() && count <= kMostShuffles &&
      count * s.width < 2 * kVectorBytes && s.end - s.begin >= 256) {
    // Bytes cannot be shuffled across 16-byte blocks.
    return s.width >= 4 ? shuffle_runs(hn::ScalableTag<uint32_t>(), s)
                        : shuffle_runs(hn::Full128<uint8_t>(), s);
  }
  const bool aligned = bytes_to_align(s.from, s.width) + bytes_to_align(s.to, s.width) == 0;
  switch (lane_sized && aligned ? s.width : 0) {
    case 1: return splat<uint8_t>(s);
    case 2: return splat<uint16_t>(s);
    case 4: return splat<uint32_t>(s);
    case 8: return splat<uint64_t>(s);
    default: break;
  }
#endif
  repeat_rows(s);
}

void repeat_piece(const Tensor& self, const Runs& runs, const Tensor& out, const Piece& piece) {
  const int64_t pitch = self.shape[2] * self.element_size();
  const int64_t total = runs.total();
  const int64_t streamed = streamed_eighths(self.bytes() + out.bytes(), piece.width);
  for (int64_t outer = piece.top / total; outer * total < piece.bottom; ++outer) {
    repeat_stretch({runs, self.data + outer * runs.length() * pitch + piece.left,
                    out.data + outer * total * pitch + piece.left,
                    std::max<int64_t>(piece.top - outer * total, 0),
                    std::min(piece.bottom - outer * total, total), pitch, piece.width, streamed});
  }
  if (streamed != 0) hwy::FlushStream();
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {

HWY_EXPORT(repeat_piece);

void repeat_native(const Tensor& self, const Runs& runs, const Tensor& out) {
  if (runs.uniform() && self.shape[0] > 1) {  // Then the outer axis is just more of the same runs.
    const int64_t length = self.shape[0] * self.shape[1];
    const Runs merged(runs.longest(), length);
    return repeat_native(self.reshape({1, length, self.shape[2]}), merged,
                         out.reshape({1, merged.total(), self.shape[2]}));
  }
  const int64_t pitch = self.shape[2] * self.element_size();
  // A strip of the source stays in L2 while it is repeated.
  const int64_t width = ceil_div(pitch, ceil_div(pitch, caches().level2 / 16));
  parallel_pieces(out.shape[0] * out.shape[1], pitch, width, width, [&](const Piece& piece) {
    HWY_DYNAMIC_DISPATCH(repeat_piece)(self, runs, out, piece);
  });
}

}  // namespace jumar::ops
#endif
