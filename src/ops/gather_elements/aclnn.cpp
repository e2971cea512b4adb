#include "ops/common/aclnn.h"

#include "aclnnop/aclnn_gather.h"
#include "ops/gather_elements/gather_elements.h"

using namespace jumar;
using namespace jumar::ops;

aclnnStatus aclnnGatherGetWorkspaceSize(const aclTensor* self, int64_t dim, const aclTensor* index,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& index, const Tensor& out) {
    return plan_gather_elements(self, dim, index, out);
  };
  return first_phase(__func__, {{"self", self}, {"index", index}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnGather)
