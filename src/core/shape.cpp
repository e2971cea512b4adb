#include "core/shape.h"

namespace jumar {

std::string to_string(const Dims& dims) {
  std::string text = "[";
  for (int axis = 0; axis < dims.rank(); ++axis) {
    text += fmt::format("{}{}", axis > 0 ? ", " : "", dims[axis]);
  }
  return text + "]";
}

int64_t checked_count(const Shape& shape) {
  // Zeros are left out of the product, so that an empty tensor's strides cannot overflow either.
  int64_t product = 1;
  for (const int64_t size : shape) {
    require(size >= 0, "shape {} has a negative size", shape);
    const bool overflows = __builtin_mul_overflow(product, std::max<int64_t>(size, 1), &product);
    require(!overflows && product <= kMaxElements, "shape {} has more than 2^56 elements", shape);
  }
  return shape.count();
}

Strides dense_strides(const Shape& shape) {
  Strides strides = shape;
  int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

Shape broadcast(const Shape& a, const Shape& b) {
  const Shape& shorter = a.rank() < b.rank() ? a : b;
  Shape shape = a.rank() < b.rank() ? b : a;
  const int lead = shape.rank() - shorter.rank();
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    int64_t& size = shape[lead + axis];
    if (size == 1) size = shorter[axis];
    require(shorter[axis] == size || shorter[axis] == 1, "shapes {} and {} do not broadcast", a, b);
  }
  return shape;
}

int normalize_axis(int64_t dim, int rank) {
  require(dim >= -rank && dim < rank, "dim is {}, but must be in [{}, {}) for {} dimension{}", dim,
          -rank, rank, rank, rank == 1 ? "" : "s");
  return static_cast<int>(dim < 0 ? dim + rank : dim);
}

Dims unravel(int64_t position, const Shape& shape) {
  Dims coordinates = shape;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    coordinates[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return coordinates;
}

}  // namespace jumar
