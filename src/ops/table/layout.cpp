// Operators that make, convert or move elements. A record is: signature, contract, aclnn's
// spellings.
#include <cmath>

#include "ops/compute/compute.h"
#include "ops/scatter_add/scatter_add.h"
#include "ops/table/contract.h"
#include "ops/table/promotion.h"
#include "ops/table/tables.h"

namespace jumar::ops {
namespace {

/// A result with the elements of a view.
Plan copy_of(const Tensor& view, DType dtype) {
  return {{{dtype, view.shape}}, [=](Outputs out) { cast(view, out[0]); }};
}

void require_one_element(std::string_view name, const Tensor& tensor) {
  require(tensor.count() == 1, "{} has shape {}, but must be one number", name, tensor.shape);
}

Plan plan_to(const Tensor& self, DType dtype) { return copy_of(self, dtype); }

Plan plan_copy(const Tensor& self, const Tensor& src) {
  Plan plan = copy_of(src.expand(self.shape), self.dtype);
  plan.works_in_place = true;
  return plan;
}

Plan plan_fill(const Tensor& self, const Tensor& value) {
  require_one_element("value", value);
  return plan_copy(self, value.reshape({}));
}

template <int64_t Constant>
Plan plan_constant(const Tensor& self) {
  static const Number value(Constant);
  return plan_copy(self, value.view());
}

Plan plan_masked_fill(const Tensor& self, const Tensor& mask, const Tensor& value) {
  require_one_element("value", value);
  const auto compute = [=](Outputs out) {
    const Number filler = Number(value.dtype, value.data).to(self.dtype);
    apply("where", {mask, filler.view(), self}, out[0]);
  };
  return {{{self.dtype, broadcast(self.shape, mask.shape)}}, compute, true};
}

Plan plan_arange(const Tensor& start, const Tensor& end, const Tensor& step,
                 std::optional<DType> dtype) {
  const Number first(start.dtype, start.data);
  const Number last(end.dtype, end.data);
  const Number stride(step.dtype, step.data);
  const bool whole = std::ranges::all_of(std::array{start.dtype, end.dtype, step.dtype},
                                         [](DType each) { return kIntegerTypes.contains(each); });
  // A long double holds any int64.
  const long double steps =
      whole ? (static_cast<long double>(last.integer()) - first.integer()) / stride.integer()
            : (last.real() - first.real()) / stride.real();
  require(steps >= 0 && steps <= kMaxElements, "steps of {} do not lead from {} to {}",
          stride.real(), first.real(), last.real());
  return {{{dtype.value_or(whole ? DType::int64 : DType::float32),
            {static_cast<int64_t>(std::ceil(steps))}}},
          [=](Outputs out) { arange(start, step, out[0]); }};
}

Plan plan_cat(const Tensors& tensors, int64_t dim) {
  require(!tensors.empty(), "tensors is empty");
  DType dtype = DType::boolean;
  Tensors parts;
  for (const Tensor& tensor : tensors) {
    require(tensor.rank() > 0, "a 0-D tensor cannot be concatenated");
    dtype = promote(dtype, tensor.dtype);
    if (tensor.shape != Shape{0}) parts.push_back(tensor);  // PyTorch lets it join any shape.
  }
  if (parts.empty()) return copy_of(tensors[0], dtype);
  const int axis = normalize_axis(dim, parts[0].rank());
  const Shape shape = joined_shape(parts, axis);
  return {{{dtype, shape}}, [=](Outputs out) { concatenate(parts, axis, out[0]); }};
}

Plan plan_stack(Tensors tensors, int64_t dim) {
  require(!tensors.empty(), "tensors is empty");
  const Shape shape = tensors[0].shape;
  const int axis = normalize_axis(dim, shape.rank() + 1);
  for (Tensor& tensor : tensors) {
    require(tensor.shape == shape, "shapes {} and {} cannot be stacked", shape, tensor.shape);
    tensor = tensor.reshape(shape.slice(0, axis) + Shape{1} + shape.from(axis));
  }
  return plan_cat(tensors, axis);
}

Plan plan_permute(const Tensor& self, const Integers& dims) {
  require(std::ssize(dims) == self.rank(), "dims has {} entries, but self has shape {}",
          dims.size(), self.shape);
  return copy_of(self.permute(axes_of(self, dims)), self.dtype);
}

Plan plan_flip(const Tensor& self, const Integers& dims) {
  Tensor view = self;
  for (const int64_t each : axes_of(self, dims)) {
    const int axis = static_cast<int>(each);
    if (self.count() <= 1) break;
    view.data += (view.shape[axis] - 1) * view.strides[axis] * view.element_size();
    view.strides[axis] = -view.strides[axis];
  }
  return copy_of(view, self.dtype);
}

/// `amounts` has a pair for the last axis, then one for the axis before it, and so on.
Plan plan_constant_pad(const Tensor& self, const Integers& amounts, const Tensor& value) {
  require(amounts.size() % 2 == 0 && std::ssize(amounts) / 2 <= self.rank(),
          "pad has {} entries, but must have a pair for each of at most {} dimensions",
          amounts.size(), self.rank());
  Shape shape = self.shape;
  Dims low = Dims::zeros(self.rank());
  for (size_t n = 0; n < amounts.size(); ++n) {
    const int axis = self.rank() - 1 - static_cast<int>(n / 2);
    require(amounts[n] >= -self.shape[axis] && amounts[n] <= kMaxElements,
            "pad holds {} for a dimension of length {}", amounts[n], self.shape[axis]);
    shape[axis] += amounts[n];
    if (n % 2 == 0) low[axis] = amounts[n];
  }
  return {{{self.dtype, shape}}, [=](Outputs out) { pad(self, low, value, out[0]); }};
}

Plan plan_index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                    const Tensor& alpha) {
  const int axis = axis_of(self, dim);
  require_dtype("index", index, kIndexTypes);
  require(index.rank() <= 1, "index has shape {}, but must be 0-D or 1-D", index.shape);
  require_same_dtype("source", source, "self", self);
  const Shape shape = at_least_1d(self).shape.with(axis, index.count());
  require(at_least_1d(source).shape == shape, "source has shape {}, but must have {}", source.shape,
          shape);
  const auto compute = [=](Outputs out) {
    const Tensor sums = at_least_1d(out[0]);
    check_indices({"index", index}, {sums.shape[axis], false});
    const Number factor = Number(alpha.dtype, alpha.data).to(self.dtype);
    Tensor terms = at_least_1d(source);
    Array scaled;
    if (kind_of(self.dtype) == NumberKind::complex || factor.real() != 1 ||
        overlaps(source, sums)) {
      scaled = Array(self.dtype, shape);
      apply("mul", {source, factor.view()}, scaled.view());
      terms = scaled.view();
    }
    cast(self, sums);
    Tensor places = at_least_1d(index);
    places.strides = Dims::zeros(shape.rank()).with(axis, places.strides[0]);
    places.shape = shape;
    if (!places.empty()) scatter_add_native({sums, places, terms, sums, axis});
  };
  return {{{self.dtype, self.shape}}, compute, true};
}

}  // namespace

// clang-format off
std::vector<Operator> layout_table() {
  return {
    {"to(self, dtype dtype)", typed<plan_to>, "cast.h: Cast(self, aclDataType dtype)"},
    {"copy(self, src)", typed<plan_copy>, "copy.h: InplaceCopy(self, src)"},
    {"fill(self, value)", typed<plan_fill>,
        "fill_scalar.h: InplaceFillScalar(self, Scalar value) fill_tensor.h: InplaceFillTensor(self, value)"},
    {"zeros_like(self)", typed<plan_constant<0>>, "zero.h: InplaceZero(self)"},
    {"ones_like(self)", typed<plan_constant<1>>, "ones.h: InplaceOne(self)"},
    {"masked_fill(self, Mask mask, value)", typed<plan_masked_fill>,
        "masked_fill_scalar.h: InplaceMaskedFillScalar(self, mask, Scalar value) "
        "masked_fill_tensor.h: InplaceMaskedFillTensor(self, mask, value)"},
    {"index_add(self, int dim, index, source, Scalar alpha=1)", typed<plan_index_add>,
        "index_add.h: IndexAdd(self, int64_t dim, index, source, Scalar alpha) "
        "index_add_v2.h: IndexAddV2(self, int64_t dim, index, source, Scalar alpha, int64_t speedMode)"},
    {"arange(Scalar start, Scalar end, Scalar step=1, dtype dtype=None)", typed<plan_arange>,
        "arange.h: Arange(Scalar start, Scalar end, Scalar step)"},

    {"cat(Tensor[] tensors, int dim=0)", typed<plan_cat>, "cat.h: Cat(TensorList tensors, int64_t dim)"},
    {"stack(Tensor[] tensors, int dim=0)", typed<plan_stack>, "stack.h: Stack(TensorList tensors, int64_t dim)"},
    {"permute(self, int[] dims)", typed<plan_permute>, "permute.h: Permute(self, IntArray dims)"},
    {"flip(self, int[] dims)", typed<plan_flip>, "flip.h: Flip(self, IntArray dims)"},
    {"constant_pad_nd(self, int[] pad, Scalar value=0)", typed<plan_constant_pad>,
        "constant_pad_nd.h: ConstantPadNd(self, IntArray pad, Scalar value)"},
  };
}
// clang-format on

}  // namespace jumar::ops
