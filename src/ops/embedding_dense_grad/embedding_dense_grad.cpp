#include "ops/embedding_dense_grad/embedding_dense_grad.h"

namespace jumar::ops {

Shape embedding_dense_grad_shape(const Tensor& grad, int64_t num_weights) {
  require(grad.rank() > 0, "grad is 0-D, but needs a last axis for the rows");
  require(num_weights >= 0, "numWeights is {}, but must not be negative", num_weights);
  return {num_weights, grad.shape.back()};
}

EmbeddingDenseGradPlan plan_embedding_dense_grad(const Tensor& grad, const Tensor& indices,
                                                 int64_t num_weights, int64_t padding_idx,
                                                 bool scale_by_frequency, const Tensor& out) {
  require_dtype("grad", grad, kFloatTypes);
  require_dtype("indices", indices, kIndexTypes);
  require_operands({{"grad", grad}, {"indices", indices}}, out,
                   embedding_dense_grad_shape(grad, num_weights));
  const int64_t rows = grad.shape.slice(0, grad.rank() - 1).count();
  require(indices.count() == rows, "grad, {}, has {} rows, but indices, {}, has {} elements",
          grad.shape, rows, indices.shape, indices.count());
  const auto padding = padding_idx >= 0 ? std::optional(padding_idx) : std::nullopt;
  return {grad, indices, out, padding, scale_by_frequency};
}

void run(const EmbeddingDenseGradPlan& plan, Engine engine) {
  if (engine == Engine::aicore && !plan.out.empty() && embedding_dense_grad_aicore(plan)) return;
  if (plan.out.empty() || !embedding_dense_grad_native(plan)) {
    check_indices({"indices", plan.indices}, plan.range(), plan.padding);
  }
}

}  // namespace jumar::ops
