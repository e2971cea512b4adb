// The operators that only rearrange elements. Most are views, and cost nothing at run time.
#include "core/checks.h"
#include "core/copy.h"
#include "graph/kernels.h"

namespace jumar::graph {
namespace {

Dims one_per_axis(std::string_view name, const Tensor& list, const Tensor& x) {
  const Dims values = integers(name, list);
  require(values.rank() == x.rank(), "{} is {}, but x has {} dimensions", name, values, x.rank());
  return values;
}

void require_inside(const Tensor& x, const Dims& offsets, const Shape& size) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    require(offsets[axis] >= 0 && offsets[axis] <= x.shape[axis] - size[axis],
            "a slice of size {} at {} does not fit in shape {}", size, offsets, x.shape);
  }
}

int concat_axis(const Call& call) {
  return normalize_axis(integer("concat_dim", call.in.back()), call.in[0].rank());
}

}  // namespace

TensorType infer_reshape(const Call& call) {
  const Tensor& x = call.in[0];
  require(call.attributes.at("axis") == 0 && call.attributes.at("num_axes") == -1,
          "axis and num_axes are supported with their defaults only");
  const Shape shape = integers("shape", call.in[1]);
  require(checked_count(shape) == x.count(), "shape {} cannot become {}", x.shape, shape);
  return {x.dtype, shape};
}

std::optional<Tensor> view_reshape(const Call& call, const Shape& shape) {
  return call.in[0].try_reshape(shape);
}

void compute_reshape(const Call& call, const Tensor& out) {
  copy(call.in[0], out.reshape(call.in[0].shape));
}

TensorType infer_broadcast_to(const Call& call) {
  const Tensor& x = call.in[0];
  const Shape shape = integers("shape", call.in[1]);
  require(broadcast(x.shape, shape) == shape, "shape {} does not broadcast to {}", x.shape, shape);
  return {x.dtype, shape};
}

std::optional<Tensor> view_broadcast_to(const Call& call, const Shape& shape) {
  return call.in[0].expand(shape);
}

TensorType infer_transpose(const Call& call) {
  const Tensor& x = call.in[0];
  const Dims order = one_per_axis("perm", call.in[1], x);
  for (int axis = 0; axis < x.rank(); ++axis) {
    require(std::ranges::count(order, axis) == 1, "perm is {}, which is no permutation", order);
  }
  return type_of(x.permute(order));
}

std::optional<Tensor> view_transpose(const Call& call, const Shape&) {
  return call.in[0].permute(integers("perm", call.in[1]));
}

TensorType infer_slice(const Call& call) {
  const Tensor& x = call.in[0];
  const Tensor& offsets = call.in[1];
  require_dtype("offsets", offsets, kIndexTypes);
  require_shape("offsets", offsets, {x.rank()});
  const Shape size = checked_shape(one_per_axis("size", call.in[2], x));
  // Offsets that the graph computes are checked when it runs.
  const std::array<int64_t, kMaxRank> zeros{};
  require_inside(x, offsets.data ? integers("offsets", offsets) : Dims(zeros).slice(0, x.rank()),
                 size);
  return {x.dtype, size};
}

std::optional<Tensor> view_slice(const Call& call, const Shape& shape) {
  Tensor view = call.in[0];
  const Dims offsets = integers("offsets", call.in[1]);
  require_inside(view, offsets, shape);
  for (int axis = 0; axis < view.rank(); ++axis)
    view = view.narrow(axis, offsets[axis], shape[axis]);
  return view;
}

TensorType infer_strided_slice(const Call& call) {
  for (const auto& [name, mask] : call.attributes) require(mask == 0, "{} must be 0", name);
  const Tensor& x = call.in[0];
  const Dims begin = one_per_axis("begin", call.in[1], x);
  const Dims end = one_per_axis("end", call.in[2], x);
  const Dims strides = one_per_axis("strides", call.in[3], x);
  Shape shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    require(0 <= begin[axis] && begin[axis] <= end[axis] && end[axis] <= x.shape[axis] &&
                strides[axis] > 0,
            "the range {}:{}:{} does not go forward inside a dimension of size {}", begin[axis],
            end[axis], strides[axis], x.shape[axis]);
    const int64_t length = end[axis] - begin[axis];
    shape.push_back(length == 0 ? 0 : (length - 1) / strides[axis] + 1);
  }
  return {x.dtype, shape};
}

std::optional<Tensor> view_strided_slice(const Call& call, const Shape& shape) {
  Tensor view = call.in[0];
  const Dims begin = integers("begin", call.in[1]);
  const Dims strides = integers("strides", call.in[3]);
  for (int axis = 0; axis < view.rank(); ++axis) {
    view = view.narrow(axis, begin[axis], shape[axis]);
    if (shape[axis] > 1) view.strides[axis] *= strides[axis];
  }
  return view;
}

TensorType infer_concat(const Call& call) {
  const std::span<const Tensor> parts = call.in.first(call.in.size() - 1);
  require(call.attributes.at("N") == std::ssize(parts), "N is {}, but there are {} parts",
          call.attributes.at("N"), parts.size());
  const int axis = concat_axis(call);
  Shape shape = parts[0].shape.with(axis, 0);
  for (const Tensor& part : parts) {
    require_same_dtype("a part", part, "x0", parts[0]);
    require(part.rank() == shape.rank() && part.shape.with(axis, shape[axis]) == shape,
            "shapes {} and {} cannot be joined along dimension {}", parts[0].shape, part.shape,
            axis);
    shape[axis] += part.shape[axis];
    checked_count(shape);
  }
  return {parts[0].dtype, shape};
}

void compute_concat(const Call& call, const Tensor& out) {
  const int axis = concat_axis(call);
  int64_t start = 0;
  for (const Tensor& part : call.in.first(call.in.size() - 1)) {
    copy(part, out.narrow(axis, start, part.shape[axis]));
    start += part.shape[axis];
  }
}

}  // namespace jumar::graph
