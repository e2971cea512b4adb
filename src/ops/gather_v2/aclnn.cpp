#include "ops/common/aclnn.h"

#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_gather_v2.h"
#include "aclnnop/aclnn_gather_v3.h"
#include "aclnnop/aclnn_index_select.h"
#include "ops/gather_v2/gather_v2.h"

using namespace jumar;
using namespace jumar::ops;

aclnnStatus aclnnGatherV2GetWorkspaceSize(const aclTensor* self, int64_t dim,
                                          const aclTensor* index, const aclTensor* out,
                                          uint64_t* workspaceSize, aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& index, const Tensor& out) {
    return plan_gather_v2(self, dim, index, out);
  };
  return first_phase(__func__, {{"self", self}, {"index", index}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnGatherV2)

aclnnStatus aclnnGatherV3GetWorkspaceSize(const aclTensor* self, int64_t dim,
                                          const aclTensor* index, int64_t batchDims, int64_t mode,
                                          const aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& index, const Tensor& out) {
    require(mode == 0 || mode == 1, "mode is {}, but jumar implements only modes 0 and 1", mode);
    return plan_gather_v2(self, dim, index, out, {.batch_dims = batchDims});
  };
  return first_phase(__func__, {{"self", self}, {"index", index}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnGatherV3)

aclnnStatus aclnnIndexSelectGetWorkspaceSize(const aclTensor* self, int64_t dim,
                                             const aclTensor* index, const aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& index, const Tensor& out) {
    require(index.rank() <= 1, "index has shape {}, but must be 0-D or 1-D", index.shape);
    return plan_gather_v2(self, dim, at_least_1d(index), self.rank() == 0 ? at_least_1d(out) : out);
  };
  return first_phase(__func__, {{"self", self}, {"index", index}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnIndexSelect)

aclnnStatus aclnnEmbeddingGetWorkspaceSize(const aclTensor* weight, const aclTensor* indices,
                                           const aclTensor* out, uint64_t* workspaceSize,
                                           aclOpExecutor** executor) {
  const auto plan = [](const Tensor& weight, const Tensor& indices, const Tensor& out) {
    require(weight.rank() == 2, "weight has shape {}, but must be 2-D", weight.shape);
    return plan_gather_v2(weight, 0, indices, out,
                          {.self_name = "weight", .index_name = "indices"});
  };
  return first_phase(__func__, {{"weight", weight}, {"indices", indices}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnEmbedding)
