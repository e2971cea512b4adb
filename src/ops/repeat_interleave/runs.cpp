#include "ops/repeat_interleave/runs.h"

#include <utility>

#include "core/copy.h"
#include "core/thread_pool.h"
#include "ops/common/contract.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/repeat_interleave/runs.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jumar::ops::HWY_NAMESPACE {

/// Stores the wrapped sum, and returns the bits that any count has: that bounds the largest, shows
/// a negative one, and costs far less than a maximum of 64 bits.
template <typename Count>
uint64_t sum_counts(const Count* counts, int64_t length, int64_t& sum) {
  uint64_t total = 0;
  uint64_t bits = 0;
#pragma omp simd reduction(+ : total) reduction(| : bits)
  for (int64_t i = 0; i < length; ++i) {
    const auto count = static_cast<uint64_t>(int64_t{counts[i]});
    total += count;
    bits |= count;
  }
  sum = static_cast<int64_t>(total);
  return bits;
}

uint64_t sum_group(const Tensor& counts, int64_t first, int64_t length, int64_t& sum) {
  return counts.dtype == DType::int32 ? sum_counts(counts.as<int32_t>() + first, length, sum)
                                      : sum_counts(counts.as<int64_t>() + first, length, sum);
}

}  // namespace jumar::ops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::ops {
namespace {

HWY_EXPORT(sum_group);

constexpr int64_t kGroup = 512;

[[noreturn]] void fail_overflow() {
  fail(Status::launch_failed, "repeats add up to more than any outputSize can be");
}

}  // namespace

void require_counts(const Tensor& counts, int64_t length) {
  require_dtype("repeats", counts, kIndexTypes);
  require(counts.rank() <= 1, "repeats has shape {}, but must be 0-D or 1-D", counts.shape);
  require(counts.count() == 1 || counts.count() == length,
          "repeats has {} elements, but must have 1, or one for each of the {} to repeat",
          counts.count(), length);
}

Runs::Runs(const Repeats& repeats, int64_t length) : length_(length) {
  if (const auto* counts = std::get_if<Tensor>(&repeats)) {
    require_counts(*counts, length);
    counts_ = make_dense(*counts, storage_);
    if (counts->count() != 1) {
      add_up();
      return;
    }
    longest_ = visit_index(counts_.dtype,
                           [&]<typename Count>(Count) -> int64_t { return *counts_.as<Count>(); });
  } else {
    longest_ = std::get<int64_t>(repeats);
  }
  if (longest_ < 0)
    fail(Status::launch_failed, "repeats is {}, but must not be negative", longest_);
  if (__builtin_mul_overflow(longest_, length, &total_)) fail_overflow();
}

void Runs::add_up() {
  const int64_t groups = ceil_div(length_, kGroup);
  starts_.resize(groups);
  std::vector<uint64_t> longest(groups);
  parallel_for(groups, grain_for(8 * kGroup), [&](int64_t begin, int64_t end) {
    for (int64_t group = begin; group < end; ++group) {
      const int64_t first = group * kGroup;
      longest[group] = HWY_DYNAMIC_DISPATCH(sum_group)(
          counts_, first, std::min(kGroup, length_ - first), starts_[group]);
    }
  });
  for (int64_t group = 0; group < groups; ++group) {
    if (longest[group] > INT64_MAX / kGroup) {  // Its sum may have wrapped.
      for (int64_t i = group * kGroup; i < std::min((group + 1) * kGroup, length_); ++i) {
        if (count(i) >= 0) continue;
        fail(Status::launch_failed, "repeats[{}] is {}, but must not be negative", i, count(i));
      }
      fail_overflow();
    }
    longest_ = std::max(longest_, static_cast<int64_t>(longest[group]));
    if (__builtin_add_overflow(total_, std::exchange(starts_[group], total_), &total_))
      fail_overflow();
  }
}

int64_t Runs::start(int64_t entry) const {
  if (uniform()) return entry * longest_;
  int64_t position = starts_[entry / kGroup];
  for (int64_t i = entry / kGroup * kGroup; i < entry; ++i) position += count(i);
  return position;
}

Runs::Place Runs::locate(int64_t position) const {
  if (uniform()) return {position / longest_, longest_ - position % longest_};
  const auto group = std::upper_bound(starts_.begin(), starts_.end(), position) - 1;
  int64_t entry = (group - starts_.begin()) * kGroup;
  int64_t end = *group + count(entry);
  while (end <= position) end += count(++entry);
  return {entry, end - position};
}

}  // namespace jumar::ops
#endif
