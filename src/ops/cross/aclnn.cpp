#include "ops/common/aclnn.h"

#include "aclnnop/aclnn_linalg_cross.h"
#include "ops/cross/cross.h"

using namespace jumar;
using namespace jumar::ops;

aclnnStatus aclnnLinalgCrossGetWorkspaceSize(const aclTensor* self, const aclTensor* other,
                                             int64_t dim, const aclTensor* out,
                                             uint64_t* workspaceSize, aclOpExecutor** executor) {
  const auto plan = [=](const Tensor& self, const Tensor& other, const Tensor& out) {
    using enum DType;
    require_dtype("self", self,
                  {float32, float16, bfloat16, float64, int8, uint8, int16, int32, int64, complex64,
                   complex128});
    return plan_cross(self, other, dim, out);
  };
  return first_phase(__func__, {{"self", self}, {"other", other}, {"out", out}}, plan,
                     workspaceSize, executor);
}
JUMAR_SECOND_PHASE(aclnnLinalgCross)
