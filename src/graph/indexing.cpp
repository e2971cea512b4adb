// GE's spelling of the built-in operators.
#include "graph/kernels.h"
#include "ops/embedding_dense_grad/embedding_dense_grad.h"
#include "ops/gather_elements/gather_elements.h"
#include "ops/gather_nd/gather_nd.h"
#include "ops/gather_v2/gather_v2.h"

namespace jumar::graph {
namespace {

bool allows_negative(const Call& call) { return call.attributes.at("negative_index_support") != 0; }

}  // namespace

TensorType infer_gather_v2(const Call& call) {
  require_dtype("indices", call.in[1], kIndexTypes);
  return {call.in[0].dtype, ops::gather_v2_shape(call.in[0], integer("axis", call.in[2]),
                                                 call.in[1], call.attributes.at("batch_dims"))};
}

void compute_gather_v2(const Call& call, const Tensor& out) {
  const ops::GatherV2Options options{call.attributes.at("batch_dims"), allows_negative(call), "x",
                                     "indices"};
  ops::run(ops::plan_gather_v2(call.in[0], integer("axis", call.in[2]), call.in[1], out, options),
           call.engine);
}

TensorType infer_gather_elements(const Call& call) {
  const Tensor& x = call.in[0];
  const Tensor& index = call.in[1];
  require_dtype("index", index, kIndexTypes);
  ops::require_index_fits(index, "x", x, normalize_axis(call.attributes.at("dim"), x.rank()));
  return {x.dtype, index.shape};
}

void compute_gather_elements(const Call& call, const Tensor& out) {
  ops::run(ops::plan_gather_elements(call.in[0], call.attributes.at("dim"), call.in[1], out),
           call.engine);
}

TensorType infer_gather_nd(const Call& call) {
  require_dtype("indices", call.in[1], kIndexTypes);
  return {call.in[0].dtype, ops::gather_nd_shape(call.in[0], call.in[1])};
}

void compute_gather_nd(const Call& call, const Tensor& out) {
  ops::run(ops::plan_gather_nd(call.in[0], call.in[1], allows_negative(call), out), call.engine);
}

TensorType infer_embedding_grad(const Call& call) {
  const Tensor& grad = call.in[0];
  require_dtype("grad", grad, kFloatTypes);
  require_dtype("indices", call.in[1], kIndexTypes);
  const Shape shape = ops::embedding_dense_grad_shape(grad, call.attributes.at("num_weights"));
  require(call.in[1].count() == grad.shape.slice(0, grad.rank() - 1).count(),
          "indices has shape {}, but needs an element per row of grad, {}", call.in[1].shape,
          grad.shape);
  return {grad.dtype, shape};
}

void compute_embedding_grad(const Call& call, const Tensor& out) {
  ops::run(ops::plan_embedding_dense_grad(call.in[0], call.in[1], call.attributes.at("num_weights"),
                                          call.attributes.at("padding_idx"),
                                          call.attributes.at("scale_grad_by_freq") != 0, out),
           call.engine);
}

}  // namespace jumar::graph
