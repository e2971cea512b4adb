/* AscendCL. Link with -lascendcl. */
#ifndef JUMAR_ACL_H
#define JUMAR_ACL_H

#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The configuration file sets up the vendor's dump and profiling tools, and is not read. */
aclError aclInit(const char* configPath);
aclError aclFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
