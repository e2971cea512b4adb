#pragma once

#include "ops/common/contract.h"

namespace jumar::ops {

/// Row k of `out` is the sum, or the mean, of the rows of `grad` whose index is k.
struct EmbeddingDenseGradPlan {
  Tensor grad;
  Tensor indices;
  Tensor out;
  std::optional<int64_t> padding;  ///< An index that is skipped. It need not be in range.
  bool scale_by_frequency;

  IndexRange range() const { return {out.shape[0]}; }
};

Shape embedding_dense_grad_shape(const Tensor& grad, int64_t num_weights);
/// A negative `padding_idx` means none.
EmbeddingDenseGradPlan plan_embedding_dense_grad(const Tensor& grad, const Tensor& indices,
                                                 int64_t num_weights, int64_t padding_idx,
                                                 bool scale_by_frequency, const Tensor& out);
void run(const EmbeddingDenseGradPlan& plan, Engine engine);

/// Returns false, having written nothing, if an index is bad. The output must not be empty.
bool embedding_dense_grad_native(const EmbeddingDenseGradPlan& plan);
/// Returns false if it has no kernel for the call. The output must not be empty.
bool embedding_dense_grad_aicore(const EmbeddingDenseGradPlan& plan);

}  // namespace jumar::ops
