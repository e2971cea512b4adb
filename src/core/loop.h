// Walks several strided operands over one index space.
#pragma once

#include <array>

#include "core/shape.h"

namespace jumar {

/// An index space with `N` operands laid over it. Axes of size 1 are dropped, and neighbours that
/// are evenly spaced in every operand are merged, so dense operands give a single long row.
template <size_t N>
class Loop {
 public:
  using Offsets = std::array<int64_t, N>;

  Loop(const Shape& shape, const std::array<Strides, N>& strides) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] == 1) continue;
      bool merges = shape_.rank() > 0;
      for (size_t i = 0; i < N && merges; ++i) {
        merges = steps_[shape_.rank() - 1][i] == strides[i][axis] * shape[axis];
      }
      if (!merges) shape_.push_back(1);
      shape_[shape_.rank() - 1] *= shape[axis];
      for (size_t i = 0; i < N; ++i) steps_[shape_.rank() - 1][i] = strides[i][axis];
    }
    if (shape_.rank() == 0) shape_.push_back(1);
  }

  int64_t count() const { return shape_.count(); }
  int64_t row_length() const { return shape_.back(); }
  /// Each operand's stride along a row.
  const Offsets& row_steps() const { return steps_[shape_.rank() - 1]; }

  /// The loop over the starts of the rows.
  Loop outer() const {
    Loop rows = *this;
    rows.shape_ = shape_.rank() > 1 ? shape_.slice(0, shape_.rank() - 1) : Shape{1};
    if (shape_.rank() == 1) rows.steps_[0] = {};
    return rows;
  }

  /// Each operand's offset at one row-major position.
  Offsets offsets_at(int64_t position) const {
    Offsets offsets{};
    for (int axis = shape_.rank() - 1; axis > 0; --axis) {
      advance(offsets, axis, position % shape_[axis]);
      position /= shape_[axis];
    }
    advance(offsets, 0, position);
    return offsets;
  }

  /// Covers the positions [begin, end) with calls of `visit(offsets, length)`, one per row or part
  /// of a row.
  template <typename Visit>
  [[gnu::always_inline]] void for_rows(int64_t begin, int64_t end, Visit&& visit) const {
    if (begin >= end) return;
    const int last = shape_.rank() - 1;
    Dims at = last == 0 ? Dims{begin} : unravel(begin, shape_);
    Offsets offsets = offsets_at(begin);
    while (true) {
      const int64_t length = std::min(end - begin, shape_[last] - at[last]);
      visit(offsets, length);
      begin += length;
      if (begin == end) return;
      int axis = last;
      do {
        advance(offsets, axis, -at[axis]);
        at[axis--] = 0;
      } while (at[axis] + 1 == shape_[axis]);
      ++at[axis];
      advance(offsets, axis, 1);
    }
  }

  /// Calls `visit(offsets)` for each position in [begin, end).
  template <typename Visit>
  void for_each(int64_t begin, int64_t end, Visit&& visit) const {
    for_rows(begin, end, [&](Offsets offsets, int64_t length) {
      const Offsets steps = row_steps();
      for (int64_t k = 0; k < length; ++k) {
        visit(offsets);
        for (size_t i = 0; i < N; ++i) offsets[i] += steps[i];
      }
    });
  }

 private:
  void advance(Offsets& offsets, int axis, int64_t by) const {
    for (size_t i = 0; i < N; ++i) offsets[i] += by * steps_[axis][i];
  }

  Shape shape_;
  std::array<Offsets, Dims::kCapacity> steps_{};
};

}  // namespace jumar
