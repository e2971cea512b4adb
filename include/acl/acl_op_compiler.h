/* Test drivers include this by habit. jumar does not implement its aclop* calls; use aclnn. */
#include "acl.h"
