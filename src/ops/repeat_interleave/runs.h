#pragma once

#include <variant>
#include <vector>

#include "core/tensor.h"

namespace jumar::ops {

/// One count for every entry, or a tensor that holds either that or a count for each.
using Repeats = std::variant<int64_t, Tensor>;

/// Refuses a tensor that cannot hold the counts for `length` entries. Does not read it.
void require_counts(const Tensor& counts, int64_t length);

/// Checked counts, with enough of their prefix sums to find any place in the output quickly.
class Runs {
 public:
  /// Fails the launch if a count is negative or the sum overflows.
  Runs(const Repeats& repeats, int64_t length);

  int64_t length() const { return length_; }
  int64_t total() const { return total_; }
  /// The one count if `uniform`. Otherwise a bound on the counts, which is under twice the largest.
  int64_t longest() const { return longest_; }
  /// Whether one count serves for all. If not, `counts` is a dense tensor of them.
  bool uniform() const { return starts_.empty(); }
  const Tensor& counts() const { return counts_; }

  int64_t count(int64_t entry) const {
    if (uniform()) return longest_;
    return counts_.dtype == DType::int32 ? counts_.as<int32_t>()[entry]
                                         : counts_.as<int64_t>()[entry];
  }

  /// Where the run of `entry` starts.
  int64_t start(int64_t entry) const;

  struct Place {
    int64_t entry;
    int64_t left;  ///< Of its run, counting this position.
  };
  /// The run that holds `position`, which is less than `total`.
  Place locate(int64_t position) const;

 private:
  void add_up();

  int64_t length_;
  int64_t total_ = 0;
  int64_t longest_ = 0;
  Array storage_;
  Tensor counts_;
  std::vector<int64_t> starts_;  ///< Of each group of entries.
};

}  // namespace jumar::ops
