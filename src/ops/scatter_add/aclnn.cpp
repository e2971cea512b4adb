#include "ops/common/aclnn.h"

#include "aclnnop/aclnn_scatter_add.h"
#include "ops/scatter_add/scatter_add.h"

using namespace jumar;
using namespace jumar::ops;

aclnnStatus aclnnScatterAddGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                            const aclTensor* index, const aclTensor* src,
                                            const aclTensor* out, uint64_t* workspaceSize,
                                            aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& index, const Tensor& src,
                        const Tensor& out) { return plan_scatter_add(self, dim, index, src, out); };
  return first_phase(__func__, {{"self", self}, {"index", index}, {"src", src}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnScatterAdd)
