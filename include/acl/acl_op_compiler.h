/* Runs one operator by its name in GE. jumar has those that its graphs use. */
#ifndef JUMAR_ACL_OP_COMPILER_H
#define JUMAR_ACL_OP_COMPILER_H

#include "acl.h"
#include "acl_op.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum aclCompileType JUMAR_ANY_INT {
  ACL_COMPILE_SYS,
  ACL_COMPILE_UNREGISTERED
} aclopCompileType;

/* An input may be in host memory. Shapes are judged in stream order. */
aclError aclopCompileAndExecute(const char* opType, int numInputs,
                                const aclTensorDesc* const inputDesc[],
                                const aclDataBuffer* const inputs[], int numOutputs,
                                const aclTensorDesc* const outputDesc[],
                                aclDataBuffer* const outputs[], const aclopAttr* attr,
                                aclopEngineType engineType, aclopCompileType compileFlag,
                                const char* opPath, aclrtStream stream);

#ifdef __cplusplus
}
#endif

#endif
