/* The public headers are C as well as C++. */
#include "acl/acl.h"
#include "aclnnop/aclnn_gather_nd.h"
#include "hccl/hccl.h"

int main(void) {
  uint64_t size = 0;
  aclOpExecutor* executor = NULL;
  return aclnnGatherNdGetWorkspaceSize(NULL, NULL, true, NULL, &size, &executor) !=
         ACLNN_ERR_PARAM_NULLPTR;
}
