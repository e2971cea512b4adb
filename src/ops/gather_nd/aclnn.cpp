#include "ops/common/aclnn.h"

#include "aclnnop/aclnn_gather_nd.h"
#include "ops/gather_nd/gather_nd.h"

using namespace jumar;
using namespace jumar::ops;

aclnnStatus aclnnGatherNdGetWorkspaceSize(const aclTensor* self, const aclTensor* indices,
                                          bool negativeIndexSupport, const aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& indices, const Tensor& out) {
    return plan_gather_nd(self, indices, negativeIndexSupport, out);
  };
  return first_phase(__func__, {{"self", self}, {"indices", indices}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnGatherNd)
