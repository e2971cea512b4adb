// The inner loops of `gemm`, for the SIMD target in use. `T` is the type of the sums.
#pragma once

#include "core/gemm.h"

namespace jumar {

/// Rows of a packed `a` are this many elements apart. It also keeps a sum of int8 products within
/// the 24 bits that a float holds exactly.
inline constexpr int64_t kGemmDepth = 256;

template <typename T>
struct GemmRows {
  T* data;
  int64_t pitch;

  GemmRows from(int64_t row, int64_t column) const { return {data + row * pitch + column, pitch}; }
};

template <typename T>
struct GemmKernels {
  int64_t lanes;  ///< Of one vector.
  int64_t panel;  ///< The columns that `multiply` takes at once.

  /// Converts `rows` x `columns` elements of `from`, starting at (`row`, `column`), into rows that
  /// are `pitch` apart. Each is filled with zeros to a whole vector.
  void (*widen)(const Matrix& from, int64_t row, int64_t column, int64_t rows, int64_t columns,
                T* to, int64_t pitch);

  /// sums += a x b, or = if `fresh`, for at most `panel` columns. The rows of `b` are `panel`
  /// apart.
  void (*multiply)(GemmRows<const T> a, const T* b, int64_t rows, int64_t columns, int64_t depth,
                   GemmRows<T> sums, bool fresh);

  /// Converts a row of sums to `dtype`. For int32 it adds them to what is there.
  void (*narrow)(const T* sums, int64_t count, DType dtype, void* to);
};

GemmKernels<float> gemm_kernels(float);
GemmKernels<double> gemm_kernels(double);

}  // namespace jumar
