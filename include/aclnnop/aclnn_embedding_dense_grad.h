#ifndef JUMAR_ACLNN_EMBEDDING_DENSE_GRAD_H
#define JUMAR_ACLNN_EMBEDDING_DENSE_GRAD_H

#include "../aclnn/aclnn_base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The gradient of Embedding: row k of out is the sum, or with scaleGradByFreq the mean, of the rows
 * of grad whose index is k. A non-negative paddingIdx is skipped. */
aclnnStatus aclnnEmbeddingDenseGradGetWorkspaceSize(const aclTensor* grad, const aclTensor* indices,
                                                    int64_t numWeights, int64_t paddingIdx,
                                                    bool scaleGradByFreq, const aclTensor* out,
                                                    uint64_t* workspaceSize,
                                                    aclOpExecutor** executor);
aclnnStatus aclnnEmbeddingDenseGrad(void* workspace, uint64_t workspaceSize,
                                    aclOpExecutor* executor, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
