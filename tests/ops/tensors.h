// Random tensors in random layouts, and element access that shares no code with the kernels.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <vector>

#include "core/tensor.h"
#include "jumar/float16.h"
#include "support.h"

namespace jumar::test {

inline std::byte* address_of(const Tensor& tensor, const Dims& at) {
  int64_t offset = 0;
  for (int axis = 0; axis < tensor.rank(); ++axis) offset += at[axis] * tensor.strides[axis];
  return tensor.data + offset * tensor.element_size();
}

/// Calls `visit(coordinates)` for each element, in row-major order.
template <typename Visit>
void for_each_element(const Shape& shape, Visit&& visit) {
  Dims at = Dims::zeros(shape.rank());
  for (int64_t left = shape.count(); left > 0; --left) {
    visit(at);
    for (int axis = shape.rank() - 1; axis >= 0 && ++at[axis] == shape[axis]; --axis) at[axis] = 0;
  }
}

template <typename T>
T load(const std::byte* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

template <typename T>
void store(std::byte* address, T value) {
  std::memcpy(address, &value, sizeof value);
}

/// An element of an int32 or int64 tensor.
inline int64_t index_at(const Tensor& tensor, const Dims& at) {
  const std::byte* address = address_of(tensor, at);
  return tensor.dtype == DType::int32 ? load<int32_t>(address) : load<int64_t>(address);
}

/// Stores the low bytes of `value` in an element of an integer tensor.
inline void set_integer(const Tensor& tensor, const Dims& at, int64_t value) {
  std::memcpy(address_of(tensor, at), &value, tensor.element_size());
}

/// An element of a floating-point tensor.
inline double float_at(const Tensor& tensor, const Dims& at) {
  const std::byte* address = address_of(tensor, at);
  switch (tensor.dtype) {
    case DType::float16: return half_to_float(load<uint16_t>(address));
    case DType::bfloat16: return bfloat16_to_float(load<uint16_t>(address));
    case DType::float32: return load<float>(address);
    default: return load<double>(address);
  }
}

inline void set_float(const Tensor& tensor, const Dims& at, double value) {
  std::byte* address = address_of(tensor, at);
  const auto single = static_cast<float>(value);
  switch (tensor.dtype) {
    case DType::float16: return store(address, float_to_half(single));
    case DType::bfloat16: return store(address, float_to_bfloat16(single));
    case DType::float32: return store(address, single);
    default: return store(address, value);
  }
}

/// Draws sizes and tensors from a seed, and owns the tensors' memory.
class Draw {
 public:
  explicit Draw(uint64_t seed) : random_(seed) {}

  int64_t number(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }
  bool one_in(int64_t n) { return number(1, n) == 1; }
  int axis(const Shape& shape) { return static_cast<int>(number(0, shape.rank() - 1)); }
  template <typename T>
  T choice(std::initializer_list<T> options) {
    return options.begin()[number(0, std::ssize(options) - 1)];
  }

  /// Short axes, and one of up to `longest`.
  Shape shape(int low_rank, int high_rank, int64_t longest = 150) {
    Shape drawn;
    for (int64_t rank = number(low_rank, high_rank); rank > 0; --rank)
      drawn.push_back(number(1, 4));
    if (drawn.rank() > 0) drawn[axis(drawn)] = number(1, one_in(3) ? 9 : longest);
    return drawn;
  }

  /// Random bytes, dense at any alignment or else permuted, stepped and reversed.
  Tensor bytes(DType dtype, const Shape& shape, bool dense = false) {
    dense = dense || !one_in(3);
    std::vector<int> order(shape.rank());
    std::iota(order.rbegin(), order.rend(), 0);
    if (!dense) std::shuffle(order.begin(), order.end(), random_);
    Tensor tensor{nullptr, dtype, shape, shape};
    int64_t size = 1;
    int64_t offset = number(0, 20);
    for (const int axis : order) {
      const int64_t step = dense ? 1 : choice<int64_t>({1, 1, 2, -1});
      tensor.strides[axis] = size * step;
      if (step < 0 && shape[axis] > 0) offset += (shape[axis] - 1) * size;
      size *= std::max<int64_t>(shape[axis] * std::abs(step), 1);
    }
    std::vector<uint64_t>& memory =
        memory_.emplace_back(ceil_div((size + 20 * number(1, 2)) * size_of(dtype), 8));
    for (uint64_t& word : memory) word = random_();
    tensor.data = reinterpret_cast<std::byte*>(memory.data()) + offset * size_of(dtype);
    return tensor;
  }

  /// Values in [-4, 4] that use every bit of their type.
  Tensor floats(DType dtype, const Shape& shape, bool dense = false) {
    const Tensor tensor = bytes(dtype, shape, dense);
    std::uniform_real_distribution<double> value(-4, 4);
    for_each_element(shape, [&](const Dims& at) { set_float(tensor, at, value(random_)); });
    return tensor;
  }

  /// int32 or int64 values in [low, high].
  Tensor indices(const Shape& shape, int64_t low, int64_t high, bool dense = false) {
    const Tensor tensor = bytes(choice({DType::int32, DType::int64}), shape, dense);
    for_each_element(shape, [&](const Dims& at) { set_integer(tensor, at, number(low, high)); });
    return tensor;
  }

  /// All the memory of the latest tensor, gaps included.
  std::vector<uint64_t>& latest_memory() { return memory_.back(); }

 private:
  std::mt19937_64 random_;
  std::deque<std::vector<uint64_t>> memory_;
};

}  // namespace jumar::test
