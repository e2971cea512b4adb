#ifndef JUMAR_ACLNN_REPEAT_INTERLEAVE_GRAD_H
#define JUMAR_ACLNN_REPEAT_INTERLEAVE_GRAD_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradient of RepeatInterleaveWithDim: the sum of each run of slices along axis. */
aclnnStatus aclnnRepeatInterleaveGradGetWorkspaceSize(const aclTensor* yGrad,
                                                      const aclTensor* repeats, int64_t axis,
                                                      const aclTensor* out, uint64_t* workspaceSize,
                                                      aclOpExecutor** executor);
aclnnStatus aclnnRepeatInterleaveGrad(void* workspace, uint64_t workspaceSize,
                                      aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
