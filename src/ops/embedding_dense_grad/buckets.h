#pragma once

#include <memory>
#include <vector>

#include "ops/embedding_dense_grad/embedding_dense_grad.h"

namespace jumar::ops {

/// The rows of the gradient, grouped by the band of the table that they add to. Within a band they
/// keep their order, so the sums do not depend on how the work is shared.
struct Buckets {
  int shift = 0;  ///< A band has 2^shift rows of the table.
  /// Each is a row of the gradient, shifted left, with its row within the band in the low bits.
  std::unique_ptr<uint64_t[]> entries;
  std::vector<int64_t> starts;  ///< Of each band's entries, and the end of the last.

  int64_t count() const { return std::ssize(starts) - 1; }
  int64_t source(int64_t entry) const { return static_cast<int64_t>(entries[entry] >> shift); }
  int64_t target(int64_t entry) const {
    return static_cast<int64_t>(entries[entry] & ((uint64_t{1} << shift) - 1));
  }
};

/// A counting sort that leaves out the padding. Nothing, if an index is out of range.
std::optional<Buckets> sort_into_buckets(const EmbeddingDenseGradPlan& plan, int shift);

}  // namespace jumar::ops
