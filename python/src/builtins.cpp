// The built-in operators, in NumPy's spelling. No Python code stands between a caller and these,
// since one Python frame would cost about as much as a whole small call.
#include <nanobind/stl/optional.h>

#include "arrays.h"
#include "core/copy.h"
#include "module.h"
#include "ops/ops.h"

namespace jumar::python {
namespace {

using Axis = std::optional<int64_t>;
using nb::handle;

/// The last steps of every operator: find the output, then plan and run without the GIL.
template <typename MakePlan>
nb::object compute(const Operand& first, const Shape& shape, handle out, handle engine,
                   MakePlan plan) {
  const Engine chosen = engine_from(engine);
  const Operand result =
      out.is_none() ? allocate(first.view.dtype, shape, first.object) : output(out, "out");
  {
    const BorrowedThreads threads(threads_behind(first.object));
    const nb::gil_scoped_release unlocked;
    ops::run(plan(result.view), chosen);
  }
  return out.is_none() ? result.object : nb::borrow(out);
}

/// What `axis=None` means in NumPy: the operand as one row.
Tensor flat_unless(Axis axis, const Tensor& tensor, Array& storage) {
  if (axis) return tensor;
  if (const auto view = tensor.try_reshape({tensor.count()})) return *view;
  return make_dense(tensor, storage).reshape({tensor.count()});
}

Tensor move_axis(const Tensor& tensor, int from, int to) {
  Dims order;
  for (int axis = 0, next = 0; axis < tensor.rank(); ++axis) {
    if (next == from) ++next;
    order.push_back(axis == to ? from : next++);
  }
  return tensor.permute(order);
}

nb::object gather_elements(handle a, handle indices, Axis axis, handle out, handle engine) {
  const Operand self = input(a, "a");
  const Operand index = index_input(indices, "indices");
  Array storage;
  return compute(self, index.view.shape, out, engine, [&](const Tensor& result) {
    return ops::plan_gather_elements(flat_unless(axis, self.view, storage), axis.value_or(0),
                                     index.view, result);
  });
}

nb::object gather_with(handle a, handle indices, Axis axis, int64_t batch_dims, bool negative,
                       handle out, handle engine) {
  const Operand self = input(a, "a");
  const Operand index = index_input(indices, "indices");
  if (!axis && batch_dims != 0) axis = batch_dims;
  const Shape shape =
      axis ? ops::gather_v2_shape(self.view, *axis, index.view, batch_dims) : index.view.shape;
  Array storage;
  return compute(self, shape, out, engine, [&](const Tensor& result) {
    return ops::plan_gather_v2(flat_unless(axis, self.view, storage), axis.value_or(0), index.view,
                               result, {batch_dims, negative, "a", "indices"});
  });
}

nb::object gather(handle a, handle indices, Axis axis, int64_t batch_dims, handle out,
                  handle engine) {
  return gather_with(a, indices, axis, batch_dims, true, out, engine);
}

nb::object embedding(handle weight, handle indices) {
  return gather_with(weight, indices, 0, 0, false, nb::none(), nb::none());
}

nb::object gather_nd(handle a, handle indices, int64_t batch_dims, handle out, handle engine) {
  const Operand self = input(a, "a");
  const Operand index = index_input(indices, "indices");
  const Shape shape = ops::gather_nd_shape(self.view, index.view, batch_dims);
  return compute(self, shape, out, engine, [&](const Tensor& result) {
    return ops::plan_gather_nd(self.view, index.view, true, result, batch_dims);
  });
}

/// NumPy applies `axis` to each operand and to the result by itself, and broadcasts what is left.
nb::object cross(handle a, handle b, int64_t axis, handle out, handle engine) {
  Operand self = input(a, "a");
  Operand other = input(b, "b", self.view.dtype);
  promote(self, other);
  const int rank = std::max(self.view.rank(), other.view.rank());
  const int place = normalize_axis(axis, rank);
  const auto align = [&](const Tensor& tensor, std::string_view name) {
    const int own = normalize_axis(axis, tensor.rank());
    require(tensor.shape[own] == 3, "axis {} of {} has length {}, but a cross product needs 3",
            axis, name, tensor.shape[own]);
    if (tensor.rank() == rank) return tensor;
    Shape padded = tensor.shape;
    while (padded.rank() < rank) padded = Shape{1} + padded;
    return move_axis(tensor.expand(padded), own + rank - tensor.rank(), place);
  };
  const Tensor left = align(self.view, "a");
  const Tensor right = align(other.view, "b");
  return compute(self, ops::cross_shape(left, right), out, engine,
                 [&](const Tensor& result) { return ops::plan_cross(left, right, axis, result); });
}

nb::object repeat_interleave(handle a, handle repeats, Axis axis, handle out, handle engine) {
  const Operand self = input(a, "a");
  const Tensor source = ops::at_least_1d(self.view);
  const int64_t length = axis ? source.shape[normalize_axis(*axis, source.rank())] : source.count();
  Operand counts;
  ops::Repeats each;
  if (int64_t count = 0; PyLong_Check(repeats.ptr()) && nb::try_cast(repeats, count)) {
    require(count >= 0, "repeats is {}, but must not be negative", count);
    each = count;
  } else {
    counts = index_input(repeats, "repeats");
    ops::require_counts(counts.view, length);
    each = counts.view;
  }
  const int64_t total = [&] {
    const BorrowedThreads threads(threads_behind(self.object));
    const nb::gil_scoped_release unlocked;
    return ops::Runs(each, length).total();
  }();
  return compute(self, ops::repeat_interleave_shape(source, axis, total), out, engine,
                 [&](const Tensor& result) {
                   return ops::plan_repeat_interleave(source, each, axis, total, result);
                 });
}

nb::object repeat_interleave_grad(handle grad, handle repeats, int64_t axis, int64_t length) {
  const Operand self = input(grad, "grad");
  const Operand counts = index_input(repeats, "repeats");
  const Shape shape = self.view.shape.with(normalize_axis(axis, self.view.rank()), length);
  return compute(self, shape, nb::none(), nb::none(), [&](const Tensor& result) {
    return ops::plan_repeat_interleave_grad(self.view, counts.view, axis, result);
  });
}

nb::object embedding_dense_grad(handle grad, handle indices, int64_t num_weights,
                                std::optional<int64_t> padding_idx, bool scale_grad_by_freq,
                                handle out, handle engine) {
  const Operand self = input(grad, "grad");
  const Operand index = index_input(indices, "indices");
  const Shape shape = ops::embedding_dense_grad_shape(self.view, num_weights);
  return compute(self, shape, out, engine, [&](const Tensor& result) {
    return ops::plan_embedding_dense_grad(self.view, index.view, num_weights,
                                          padding_idx.value_or(-1), scale_grad_by_freq, result);
  });
}

nb::object scatter_add(handle a, handle indices, handle updates, int64_t axis, handle out,
                       handle engine) {
  const Operand self = input(a, "a");
  const Operand index = index_input(indices, "indices");
  const Operand source = input(updates, "updates", self.view.dtype);
  return compute(self, self.view.shape, out, engine, [&](const Tensor& result) {
    const Tensor& src = source.view;
    return ops::plan_scatter_add(self.view, axis, index.view,
                                 src.rank() == 0 ? src.expand(index.view.shape) : src, result);
  });
}

/// Binds `function`, with its name in front of each error. `bad_data` is the exception for an
/// index or a count that turns out wrong while the operator runs.
template <typename... Args, typename... Extra>
void def(nb::module_& module, const char* name, nb::object (*function)(Args...), PyObject* bad_data,
         const Extra&... extra) {
  const auto named = [=](Args... args) {
    try {
      return function(args...);
    } catch (const Error& error) {
      raise(error.status() == Status::launch_failed ? bad_data : exception_for(error), "{}: {}",
            name, error.what());
    }
  };
  module.def(name, named, extra...);
}

}  // namespace

void bind_builtins(nb::module_& module) {
  using namespace nb::literals;
  const auto out = "out"_a = nb::none();
  const auto engine = "engine"_a = nb::none();
  const nb::kw_only by_name;

  def(module, "gather_elements", gather_elements, PyExc_IndexError, "a"_a, "indices"_a,
      "axis"_a.none() = -1, by_name, out, engine,
      "The element of `a` that each index names along `axis`, in the shape of `indices`.");
  def(module, "gather", gather, PyExc_IndexError, "a"_a, "indices"_a, "axis"_a = nb::none(),
      by_name, "batch_dims"_a = 0, out, engine,
      "The slices of `a` that `indices` names along `axis`, as numpy.take gives them.");
  def(module, "gather_nd", gather_nd, PyExc_IndexError, "a"_a, "indices"_a, "batch_dims"_a = 0,
      by_name, out, engine, "The slices of `a` whose coordinates are the last axis of `indices`.");
  def(module, "cross", cross, PyExc_ValueError, "a"_a, "b"_a, "axis"_a = -1, by_name, out, engine,
      "The cross products of the 3-vectors along `axis`, as numpy.cross gives them.");
  def(module, "repeat_interleave", repeat_interleave, PyExc_ValueError, "a"_a, "repeats"_a,
      "axis"_a = nb::none(), by_name, out, engine,
      "Each slice of `a` along `axis`, `repeats` times over, as numpy.repeat gives them.");
  def(module, "embedding_dense_grad", embedding_dense_grad, PyExc_IndexError, "grad"_a, "indices"_a,
      "num_weights"_a, "padding_idx"_a = nb::none(), "scale_grad_by_freq"_a = false, by_name, out,
      engine, "Row k of the result is the sum of the rows of `grad` whose index is k.");
  def(module, "scatter_add", scatter_add, PyExc_IndexError, "a"_a, "indices"_a, "updates"_a,
      "axis"_a = -1, by_name, out, engine,
      "`a`, with each update added where its index says along `axis`. `out=a` adds in place.");

  // For jumar.torch.
  def(module, "embedding", embedding, PyExc_IndexError);
  def(module, "repeat_interleave_grad", repeat_interleave_grad, PyExc_ValueError);
}

}  // namespace jumar::python
