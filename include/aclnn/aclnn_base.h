/* What every aclnn operator's header needs.
 *
 * An operator has two phases. aclnn<Name>GetWorkspaceSize validates its arguments and returns an
 * executor; aclnn<Name> puts that executor's work on a stream. */
#ifndef JUMAR_ACLNN_BASE_H
#define JUMAR_ACLNN_BASE_H

#include "acl_meta.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Optional. The first checks the JUMAR_* settings; the second waits for every stream. */
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
