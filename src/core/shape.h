#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "core/error.h"

namespace jumar {

/// The most dimensions that an operator's argument may have.
inline constexpr int kMaxRank = 8;

/// A short list of sizes or strides, held inline.
class Dims {
 public:
  /// Kernels split axes, so their views need a few more than `kMaxRank`.
  static constexpr int kCapacity = kMaxRank + 2;

  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  explicit Dims(std::span<const int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }

  static Dims zeros(int rank) {
    Dims dims;
    dims.rank_ = rank;
    return dims;
  }

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return values_[axis]; }
  int64_t& operator[](int axis) { return values_[axis]; }
  int64_t back() const { return values_[rank_ - 1]; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return values_.data() + rank_; }

  void push_back(int64_t value) {
    require(rank_ < kCapacity, "a tensor may have at most {} dimensions", kMaxRank);
    values_[rank_++] = value;
  }

  /// The entries [first, last).
  Dims slice(int first, int last) const { return Dims(std::span(begin() + first, begin() + last)); }
  /// The entries from `first` on.
  Dims from(int first) const { return slice(first, rank_); }
  /// A copy with one entry changed.
  Dims with(int axis, int64_t value) const {
    Dims copy = *this;
    copy[axis] = value;
    return copy;
  }

  /// The product. `checked_count` is for sizes that nobody has validated yet.
  int64_t count() const {
    uint64_t product = 1;
    for (const int64_t value : *this) product *= static_cast<uint64_t>(value);
    return static_cast<int64_t>(product);
  }

  friend bool operator==(const Dims& a, const Dims& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
  /// Concatenation.
  friend Dims operator+(Dims a, const Dims& b) {
    for (const int64_t value : b) a.push_back(value);
    return a;
  }

 private:
  std::array<int64_t, kCapacity> values_{};
  int rank_ = 0;
};

using Shape = Dims;
using Strides = Dims;  ///< In elements. Zero repeats an element; negative walks backwards.

/// The most elements that a tensor may have, which keeps every byte offset inside 63 bits.
inline constexpr int64_t kMaxElements = int64_t{1} << 56;

/// "[2, 3]".
std::string to_string(const Dims& dims);

/// The number of elements; refuses a negative size or more than `kMaxElements`.
int64_t checked_count(const Shape& shape);

/// Row-major strides.
Strides dense_strides(const Shape& shape);

/// The shape that both broadcast to, by NumPy's rule.
Shape broadcast(const Shape& a, const Shape& b);

/// `dim` in [-rank, rank) as an axis in [0, rank).
int normalize_axis(int64_t dim, int rank);

/// The coordinates of the `position`th element in row-major order.
Dims unravel(int64_t position, const Shape& shape);

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace jumar

template <>
struct fmt::formatter<jumar::Dims> : jumar::ToStringFormatter {};
