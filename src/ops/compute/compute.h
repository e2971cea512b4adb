// The kernels behind the table of operators, for callers that have checked their arguments already:
// the table's contracts and the graph executor.
//
// Inputs and outputs may have any strides, and may be empty. An output overlaps no input, unless a
// kernel says that it may. Integers wrap. Half and bfloat16 compute in float and round once. No
// result depends on the thread count or the SIMD target.
#pragma once

#include <optional>
#include <span>

#include "core/tensor.h"

namespace jumar::ops {

// layout.cpp

/// `from`, broadcast and converted. A float becomes an integer by truncation, saturating, and NaN
/// becomes 0. `to` may be the same view.
void cast(const Tensor& from, const Tensor& to);

/// Element i of the 1-D `out` is start + i * step. The two have one element each.
void arange(const Tensor& start, const Tensor& step, const Tensor& out);

/// The shape that `concatenate` fills. Refuses parts that differ along another axis.
Shape joined_shape(std::span<const Tensor> parts, int axis);

/// The parts, converted, one after another along `axis`.
void concatenate(std::span<const Tensor> parts, int axis, const Tensor& out);

/// `x` with `low[axis]` copies of the one element of `value` in front, and as many behind as fill
/// `out`. A negative amount at either end cuts.
void pad(const Tensor& x, const Dims& low, const Tensor& value, const Tensor& out);

// reduce.cpp

/// A NaN wins a maximum or a minimum. Of bools, these two are "any" and "all".
enum class Reduction : uint8_t { sum, product, max, min };

/// Folds `axes`, which are distinct and not negative, in the dtype of `out`. That has the other
/// axes, with or without ones between them. Folding no elements gives the identity.
void reduce(Reduction reduction, const Tensor& x, const Dims& axes, const Tensor& out);

/// Row k of `out` is the fold of the slices of `x` whose id is k, in order. `ids` has the shape of
/// the leading axes of `x`; one that is out of range fails the launch, unless `skip_strays`.
void reduce_segments(Reduction reduction, const Tensor& x, const Tensor& ids, const Tensor& out,
                     bool skip_strays);

/// The position along `axis`, which is not empty, of the first NaN or else of the first `max` or
/// `min`. `values` has the dtype of `x`, and `indices` any integer dtype; both are shaped as for
/// `reduce`.
void find_extreme(Reduction reduction, const Tensor& x, int axis, const Tensor& values,
                  const Tensor& indices);

/// Element i along `axis` is the fold of the elements up to and with i, in the dtype of `out`.
void scan(Reduction reduction, const Tensor& x, int axis, const Tensor& out);

// sort.cpp

/// The first `values.shape[axis]` elements in sorted order, and where they were: a sort or a top-k.
/// Equal elements keep their order, -0 equals +0, and every NaN is above infinity. `values` has the
/// dtype of `x`, and `indices` any integer dtype.
void sort(const Tensor& x, int axis, bool descending, const Tensor& values, const Tensor& indices);

// normalize.cpp

void softmax(const Tensor& x, int axis, bool logarithm, const Tensor& out);

struct Normalization {
  int axes = 1;          ///< How many trailing axes make a row.
  bool centered = true;  ///< Layer norm subtracts the mean; RMS norm does not.
  double epsilon = 0;
  std::optional<Tensor> weight = {}, bias = {};  ///< In the shape of a row.
  std::optional<Tensor> mean = {}, rstd = {};    ///< Outputs, with an element for each row.
};
/// (x - mean) * rstd * weight + bias, where rstd = 1 / sqrt(variance + epsilon).
void normalize(const Tensor& x, const Normalization& how, const Tensor& out);

// matmul.cpp

/// out[..., m, n] = start + a[..., m, k] x b[..., k, n]. The leading axes broadcast, and so does
/// `start`, which only floats may have. The dtypes may differ, if all are floats or none is.
void matmul(const Tensor& a, const Tensor& b, const Tensor& out,
            const std::optional<Tensor>& start = {});

}  // namespace jumar::ops
