#include "ops/common/aicore.h"

#include "ops/embedding_dense_grad/embedding_dense_grad.h"

namespace jumar::ops {

bool embedding_dense_grad_aicore(const EmbeddingDenseGradPlan& plan) {
  check_indices({"indices", plan.indices}, plan.range(), plan.padding);
  return run_on_aicore("embedding_dense_grad",
                       {.inputs = {{plan.grad}, {plan.indices}},
                        .outputs = {{plan.out}},
                        .attributes = {{"num_weights", plan.out.shape[0]},
                                       {"padding_idx", plan.padding.value_or(-1)},
                                       {"scale_grad_by_freq", plan.scale_by_frequency}}});
}

}  // namespace jumar::ops
