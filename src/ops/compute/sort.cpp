#include <bit>
#include <utility>
#include <vector>

#include "core/thread_pool.h"
#include "ops/compute/arithmetic.h"
#include "ops/compute/compute.h"
#include "ops/compute/lanes.h"
#include "ops/compute/vectorized.h"

namespace jumar::ops {
namespace {

/// Up to here, comparing every key with every other is quicker than counting digits.
constexpr int kShortRow = 128;

/// An unsigned integer that sorts as `x` does.
template <typename T>
JUMAR_LANE math::Bits<T> key_of(T x) {
  using Key = math::Bits<T>;
  constexpr Key kSign = Key{1} << (8 * sizeof(T) - 1);
  if constexpr (std::floating_point<T>) {
    const Key bits = x == 0 ? 0 : std::bit_cast<Key>(x);
    return std::isnan(x) ? ~Key{} : x < 0 ? ~bits : bits | kSign;
  } else {
    return static_cast<Key>(x) ^ (std::is_signed_v<T> ? kSign : 0);
  }
}

/// Puts the position of each key at its rank, without a branch.
template <typename Key>
void order_short_row(const Key* keys, int length, int64_t* order) {
  vectorized([=] {
    constexpr int kWidth = 64 / sizeof(Key);
    for (int first = 0; first < length; first += kWidth) {
      const Key* own = keys + first;
      const int end = std::min(first + kWidth, length);
      Key ranks[kWidth] = {};
      const auto count = [&](int from, int to, auto is_ahead) {
        for (int other = from; other < to; ++other) {
#pragma omp simd
          for (int i = 0; i < kWidth; ++i) ranks[i] += is_ahead(other, i) ? 1 : 0;
        }
      };
      count(0, first, [=](int other, int i) { return keys[other] <= own[i]; });
      count(first, length, [=](int other, int i) { return keys[other] < own[i]; });
      count(first, end,
            [=](int other, int i) { return (keys[other] == own[i]) & (other < first + i); });
      for (int i = first; i < end; ++i) order[ranks[i - first]] = i;
    }
  });
}

/// Picks and orders the `wanted` lowest keys of one row after another.
template <typename Key>
class Ranking {
 public:
  struct Entry {
    Key key;
    Key index;
    bool operator<(const Entry& other) const {
      return key != other.key ? key < other.key : index < other.index;
    }
  };

  Ranking(size_t length, size_t wanted)
      : wanted_(wanted), entries_(std::min(length, 2 * wanted + 32)) {}

  void start() {
    count_ = 0;
    pruned_ = false;
  }

  void add(const Key* keys, int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      if (pruned_ && keys[i] >= bar_) continue;
      if (count_ == entries_.size()) prune();
      entries_[count_++] = {keys[i], static_cast<Key>(first + i)};
    }
  }

  const Entry* finish() {
    if (!pruned_) {
      sort_by_digits();
    } else {
      if (count_ > wanted_) prune();
      std::sort(entries_.data(), entries_.data() + count_);
    }
    return entries_.data();
  }

 private:
  void prune() {
    std::nth_element(entries_.data(), entries_.data() + wanted_ - 1, entries_.data() + count_);
    count_ = wanted_;
    bar_ = entries_[wanted_ - 1].key;
    pruned_ = true;
  }

  /// Stable, so it relies on the entries being in the order of their indices.
  void sort_by_digits() {
    std::array<std::array<Key, 256>, sizeof(Key)> places{};
    for (const Entry& entry : entries_) {
      for (size_t n = 0; n < sizeof(Key); ++n) ++places[n][entry.key >> 8 * n & 0xFF];
    }
    spare_.resize(count_);
    for (size_t n = 0; n < sizeof(Key); ++n) {
      if (places[n][entries_[0].key >> 8 * n & 0xFF] == count_) continue;
      Key total = 0;
      for (Key& place : places[n]) total += std::exchange(place, total);
      for (const Entry& entry : entries_) spare_[places[n][entry.key >> 8 * n & 0xFF]++] = entry;
      entries_.swap(spare_);
    }
  }

  size_t wanted_;
  std::vector<Entry> entries_;
  std::vector<Entry> spare_;
  size_t count_ = 0;
  bool pruned_ = false;
  Key bar_ = 0;  ///< Once pruned: a later key must be below this to have a chance.
};

template <typename T>
void sort_rows(const Tensor& x, DType lane, bool descending, const Tensor& values,
               const Tensor& indices) {
  using Key = math::Bits<T>;
  const int64_t length = x.shape.back();
  const int64_t wanted = values.shape.back();
  const Sequence rows(x, lane);
  const Sequence sorted(values, lane);
  const Sequence positions(indices, DType::int64);
  const bool is_short = length <= kShortRow;
  const Key flip = descending ? ~Key{} : 0;
  parallel_for(x.count() / length, grain_for(16 * length), [&](int64_t begin, int64_t end) {
    Ranking<Key> ranking(length, wanted);
    const Array buffer(lane, {length});
    std::array<Key, kBlock> keys{};
    std::array<T, kBlock> picked;
    std::array<int64_t, kBlock> sources;
    for (int64_t row = begin; row < end; ++row) {
      const T* lanes = rows.read<T>(row * length, length, buffer.view().data);
      ranking.start();
      for_blocks(0, length, [&](int64_t first, int64_t count) {
        vectorized([=, to = keys.data()] {
#pragma omp simd
          for (int64_t i = 0; i < count; ++i) to[i] = key_of(lanes[first + i]) ^ flip;
        });
        if (!is_short) ranking.add(keys.data(), first, count);
      });
      if (is_short) order_short_row(keys.data(), static_cast<int>(length), sources.data());
      const auto* entries = is_short ? nullptr : ranking.finish();
      for_blocks(0, wanted, [&](int64_t first, int64_t count) {
        for (int64_t i = 0; i < count; ++i) {
          if (!is_short) sources[i] = static_cast<int64_t>(entries[first + i].index);
          picked[i] = lanes[sources[i]];
        }
        sorted.write(row * wanted + first, count, picked.data());
        positions.write(row * wanted + first, count, sources.data());
      });
    }
  });
}

}  // namespace

void sort(const Tensor& x, int axis, bool descending, const Tensor& values, const Tensor& indices) {
  if (values.empty()) return;
  DType lane = x.dtype == DType::boolean ? DType::int32 : lane_of(x.dtype);
  // An index is as wide as a key.
  if (x.shape[axis] > INT32_MAX && size_of(lane) == 4) lane = DType::float64;
  visit_dtype<kLaneTypes & kRealTypes>(lane, [&]<typename T>(T) {
    sort_rows<T>(axis_last(x, axis), lane, descending, axis_last(values, axis),
                 axis_last(indices, axis));
  });
}

}  // namespace jumar::ops
