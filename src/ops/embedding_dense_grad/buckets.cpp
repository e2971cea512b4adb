#include "ops/embedding_dense_grad/buckets.h"

#include <atomic>
#include <utility>

#include "core/copy.h"
#include "core/thread_pool.h"

namespace jumar::ops {
namespace {

template <typename Index>
std::optional<Buckets> sort(const Index* indices, int64_t count, const EmbeddingDenseGradPlan& plan,
                            int shift) {
  const int64_t rows = plan.range().length;
  const int64_t bands = ((rows - 1) >> shift) + 1;
  // Each part has a counter per band, and all of them together stay within the number of indices.
  const int64_t parts =
      std::clamp<int64_t>(count / std::max<int64_t>(bands, 4096), 1, thread_count());
  const int64_t part_length = ceil_div(count, parts);
  std::vector<int64_t> counters(parts * bands);
  std::atomic<bool> good = true;
  const auto for_each_index = [&](auto visit) {
    parallel_for(parts, 1, [&, indices, rows, shift](int64_t first, int64_t last) {
      const bool pads = plan.padding.has_value();
      const int64_t padding = plan.padding.value_or(0);
      for (int64_t part = first; part < last; ++part) {
        int64_t* counter = &counters[part * bands];
        for (int64_t i = part * part_length, end = std::min(count, i + part_length); i < end; ++i) {
          const int64_t row = indices[i];
          if (row == padding && pads) continue;
          if (static_cast<uint64_t>(row) >= static_cast<uint64_t>(rows)) return good.store(false);
          visit(counter[row >> shift], i, row);
        }
      }
    });
  };

  for_each_index([](int64_t& counter, int64_t, int64_t) { ++counter; });
  if (!good) return std::nullopt;
  Buckets buckets{shift, std::make_unique_for_overwrite<uint64_t[]>(count),
                  std::vector<int64_t>(bands + 1)};
  int64_t total = 0;
  for (int64_t band = 0; band < bands; ++band) {
    for (int64_t part = 0; part < parts; ++part)
      total += std::exchange(counters[part * bands + band], total);
    buckets.starts[band + 1] = total;
  }
  for_each_index(
      [entries = buckets.entries.get(), shift](int64_t& counter, int64_t i, int64_t row) {
        entries[counter++] = i << shift | (row & ((int64_t{1} << shift) - 1));
      });
  return buckets;
}

}  // namespace

std::optional<Buckets> sort_into_buckets(const EmbeddingDenseGradPlan& plan, int shift) {
  Array storage;
  const Tensor indices = make_dense(plan.indices, storage);
  return visit_index(indices.dtype, [&]<typename Index>(Index) {
    return sort(indices.as<Index>(), indices.count(), plan, shift);
  });
}

}  // namespace jumar::ops
