// GE's spelling of the reductions, scans, sorts and matrix products in src/ops.
#include <utility>

#include "core/checks.h"
#include "graph/kernels.h"
#include "ops/compute/compute.h"

namespace jumar::graph {
namespace {

using enum DType;
using ops::Reduction;

constexpr DTypeSet kMatrixTypes = {float32, float16, bfloat16, int32};

bool is_set(const Call& call, std::string_view flag) { return call.attributes.at(flag) != 0; }

int axis_of(const Call& call) {
  return normalize_axis(integer("axis", call.in[1]), call.in[0].rank());
}

Dims axes_of(const Call& call) {
  Dims axes;
  for (const int64_t given : integers("axes", call.in[1])) {
    const int axis = normalize_axis(given, call.in[0].rank());
    require(std::ranges::count(axes, axis) == 0, "axes holds {} twice", given);
    axes.push_back(axis);
  }
  return axes;
}

Shape without(const Shape& shape, const Dims& axes, bool keep_dims) {
  Shape rest;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const bool reduced = std::ranges::count(axes, axis) > 0;
    if (!reduced || keep_dims) rest.push_back(reduced ? 1 : shape[axis]);
  }
  return rest;
}

Operator reduce(std::string_view type, Reduction reduction, DTypeSet dtypes = kRealTypes) {
  const auto infer = [dtypes](const Call& call) {
    require_dtype("x", call.in[0], dtypes);
    return TensorType{call.in[0].dtype,
                      without(call.in[0].shape, axes_of(call), is_set(call, "keep_dims"))};
  };
  const auto compute = [reduction](const Call& call, const Tensor& out) {
    ops::reduce(reduction, call.in[0], axes_of(call), out);
  };
  return {type, {"x", "axes"}, {"y"}, dtypes, {flag("keep_dims")}, infer, compute};
}

Operator segments(std::string_view type, Reduction reduction) {
  const auto infer = [](const Call& call) {
    const Tensor& x = call.in[0];
    const Tensor& ids = call.in[1];
    require_dtype("x", x, kRealTypes);
    require_dtype("segment_ids", ids, kIndexTypes);
    require_shape("segment_ids", ids, x.shape.slice(0, std::min(ids.rank(), x.rank())));
    return TensorType{x.dtype,
                      Shape{integer("num_segments", call.in[2])} + x.shape.from(ids.rank())};
  };
  const auto compute = [reduction](const Call& call, const Tensor& out) {
    ops::reduce_segments(reduction, call.in[0], call.in[1], out,
                         reduction == Reduction::sum && is_set(call, "check_ids"));
  };
  Operator op{type, {"x", "segment_ids", "num_segments"}, {"y"}, kRealTypes, {}, infer, compute};
  if (reduction == Reduction::sum) op.attributes.push_back(flag("check_ids"));
  return op;
}

Operator extreme(std::string_view type, Reduction reduction) {
  const auto infer = [](const Call& call) {
    const Tensor& x = call.in[0];
    const DType dtype = dtype_attribute(call, "dtype");
    require_dtype("x", x, kRealTypes);
    require(kIndexTypes.contains(dtype), "dtype is {}, but must be {}", dtype, kIndexTypes);
    require(x.shape[axis_of(call)] > 0, "x has shape {}, and so no extreme", x.shape);
    return TensorType{dtype, without(x.shape, {axis_of(call)}, false)};
  };
  const auto compute = [reduction](const Call& call, const Tensor& out) {
    const Array values(call.in[0].dtype, out.shape);
    ops::find_extreme(reduction, call.in[0], axis_of(call), values.view(), out);
  };
  const AttributeSpec dtype{"dtype", static_cast<int64_t>(int64), AttributeSpec::kDType};
  return {type, {"x", "dimension"}, {"y"}, kRealTypes, {dtype}, infer, compute};
}

Operator scan(std::string_view type, Reduction reduction) {
  const auto infer = [](const Call& call) {
    require_dtype("x", call.in[0], kRealTypes);
    require(!is_set(call, "exclusive"), "exclusive is not supported");
    axis_of(call);
    return type_of(call.in[0]);
  };
  const auto compute = [reduction](const Call& call, const Tensor& out) {
    const int axis = axis_of(call);
    const auto directed = [&](Tensor view) {
      if (!is_set(call, "reverse")) return view;
      view.data = view.narrow(axis, view.shape[axis] - 1, 1).data;
      view.strides[axis] = -view.strides[axis];
      return view;
    };
    ops::scan(reduction, directed(call.in[0]), axis, directed(out));
  };
  return {type,  {"x", "axis"}, {"y"}, kRealTypes, {flag("exclusive"), flag("reverse")},
          infer, compute};
}

int sorted_axis(const Call& call, std::string_view attribute) {
  const Tensor& x = call.in[0];
  require_dtype("x", x, kRealTypes);
  const int axis = normalize_axis(call.attributes.at(attribute), x.rank());
  require(x.shape[axis] <= INT32_MAX, "x has shape {}, too long for int32 positions", x.shape);
  return axis;
}

TensorType infer_sort(const Call& call) {
  sorted_axis(call, "axis");
  return type_of(call.in[0]);
}

void compute_sort(const Call& call, const Tensor& out) {
  ops::sort(call.in[0], sorted_axis(call, "axis"), is_set(call, "descending"), out, call.positions);
}

TensorType infer_top_k(const Call& call) {
  const Tensor& x = call.in[0];
  const int axis = sorted_axis(call, "dim");
  const int64_t k = integer("k", call.in[1]);
  require(0 <= k && k <= x.shape[axis], "k is {}, but x has shape {}", k, x.shape);
  return {x.dtype, x.shape.with(axis, k)};
}

void compute_top_k(const Call& call, const Tensor& out) {
  ops::sort(call.in[0], sorted_axis(call, "dim"), is_set(call, "largest"), out, call.positions);
}

/// Input `n` of a matrix product, after its transposition.
Tensor factor(const Call& call, size_t n) {
  Tensor x = call.in[n];
  require(x.rank() >= 2, "x{} has shape {}, and is no matrix", n + 1, x.shape);
  if (is_set(call, n == 0 ? "adj_x1" : "adj_x2")) {
    std::swap(x.shape[x.rank() - 2], x.shape[x.rank() - 1]);
    std::swap(x.strides[x.rank() - 2], x.strides[x.rank() - 1]);
  }
  return x;
}

TensorType infer_matmul(const Call& call) {
  require_dtype("x1", call.in[0], kMatrixTypes);
  require_same_dtype("x2", call.in[1], "x1", call.in[0]);
  const Shape a = factor(call, 0).shape;
  const Shape b = factor(call, 1).shape;
  require(a.back() == b[b.rank() - 2], "shapes {} and {} cannot be multiplied", a, b);
  const Shape batch = broadcast(a.slice(0, a.rank() - 2), b.slice(0, b.rank() - 2));
  return {call.in[0].dtype, batch + Shape{a[a.rank() - 2], b.back()}};
}

void compute_matmul(const Call& call, const Tensor& out) {
  ops::matmul(factor(call, 0), factor(call, 1), out);
}

}  // namespace

std::vector<Operator> reducing_operators() {
  // clang-format off
  return {
      reduce("ReduceSum", Reduction::sum),
      reduce("ReduceProd", Reduction::product),
      reduce("ReduceMax", Reduction::max),
      reduce("ReduceMin", Reduction::min),
      reduce("ReduceAny", Reduction::max, kBooleanTypes),
      reduce("ReduceAll", Reduction::min, kBooleanTypes),
      segments("UnsortedSegmentSum", Reduction::sum),
      segments("UnsortedSegmentProd", Reduction::product),
      segments("UnsortedSegmentMax", Reduction::max),
      segments("UnsortedSegmentMin", Reduction::min),
      extreme("ArgMaxV2", Reduction::max),
      extreme("ArgMin", Reduction::min),
      scan("Cumsum", Reduction::sum),
      scan("Cumprod", Reduction::product),
      {"Sort", {"x"}, {"y1", "y2"}, {float16, float32, int8, uint8, int16, int32, int64},
       {{"axis", -1}, flag("descending"), flag("stable")}, infer_sort, compute_sort},
      {"TopKV2", {"x", "k"}, {"values", "indices"}, kRealTypes,
       {flag("sorted", true), {"dim", -1}, flag("largest", true)}, infer_top_k, compute_top_k},
      {"BatchMatMul", {"x1", "x2"}, {"y"}, kMatrixTypes, {flag("adj_x1"), flag("adj_x2")},
       infer_matmul, compute_matmul},
  };
  // clang-format on
}

}  // namespace jumar::graph
