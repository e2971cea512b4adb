#ifndef JUMAR_ACLNN_GATHER_V3_H
#define JUMAR_ACLNN_GATHER_V3_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* GatherV2 in which self and index share their first batchDims axes. mode is 0 or 1, a hint. */
aclnnStatus aclnnGatherV3GetWorkspaceSize(const aclTensor* self, int64_t dim,
                                          const aclTensor* index, int64_t batchDims, int64_t mode,
                                          const aclTensor* out, uint64_t* workspaceSize,
                                          aclOpExecutor** executor);
aclnnStatus aclnnGatherV3(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                          aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
