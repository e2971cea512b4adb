#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "core/dtype.h"
#include "core/shape.h"

namespace jumar {

/// The addresses [begin, end).
struct ByteRange {
  uintptr_t begin = 0;
  uintptr_t end = 0;
};

/// A strided view of memory that somebody else owns. The methods make other views of it.
struct Tensor {
  std::byte* data = nullptr;  ///< The element at coordinates (0, ..., 0).
  DType dtype = DType::float32;
  Shape shape;
  Strides strides;

  static Tensor dense(void* data, DType dtype, const Shape& shape) {
    return {static_cast<std::byte*>(data), dtype, shape, dense_strides(shape)};
  }

  int rank() const { return shape.rank(); }
  int64_t count() const { return shape.count(); }
  bool empty() const { return count() == 0; }
  int64_t element_size() const { return size_of(dtype); }
  /// The size of a dense copy.
  int64_t bytes() const { return count() * element_size(); }
  template <typename T>
  T* as() const {
    return reinterpret_cast<T*>(data);
  }

  /// Row-major, with no gaps.
  bool is_dense() const;
  /// From the lowest byte of any element to the highest.
  ByteRange extent() const;

  /// Broadcast to `to`.
  Tensor expand(const Shape& to) const;
  /// Axis i of the result is axis `order[i]` of this.
  Tensor permute(const Dims& order) const;
  /// `length` entries of `axis`, from `start`.
  Tensor narrow(int axis, int64_t start, int64_t length) const;
  /// The same elements in row-major order with another shape, if the strides allow that.
  std::optional<Tensor> try_reshape(const Shape& to) const;
  /// `try_reshape` for a view that is known to allow it, such as a dense one.
  Tensor reshape(const Shape& to) const;
};

/// Whether the two may share a byte. Exact for dense views and for slices of one array along one
/// axis; other interleavings count as overlapping.
bool overlaps(const Tensor& a, const Tensor& b);

/// Whether two elements of the view may be the same memory, as in a broadcast.
bool overlaps_itself(const Tensor& tensor);

/// Whether the two put every element at the same address.
bool same_view(const Tensor& a, const Tensor& b);

/// A dense tensor that owns its uninitialised memory.
class Array {
 public:
  Array() = default;
  Array(DType dtype, const Shape& shape);
  const Tensor& view() const { return view_; }

 private:
  struct Free {
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Free> memory_;
  Tensor view_;
};

}  // namespace jumar
