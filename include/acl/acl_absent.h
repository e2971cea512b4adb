/* Types of the parts of AscendCL that jumar lacks. Clients such as torch-npu name them in their
 * own headers. They have no members or values, so code that uses such a part does not compile. */
#ifndef JUMAR_ACL_ABSENT_H
#define JUMAR_ACL_ABSENT_H

typedef int aclCannAttr, aclCompileOpt, aclOpCompileFlag, aclprofAicoreMetrics, aclprofStepTag,
    aclrtCmoType, aclrtMemHandleType, aclrtStreamAttr;

typedef void* aclrtDrvMemHandle;
typedef void* aclrtTaskGrp;

typedef struct aclGraphDumpOption aclGraphDumpOption;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;
typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofStepInfo aclprofStepInfo;
typedef struct aclrtMallocConfig aclrtMallocConfig;
typedef struct aclrtMemcpyBatchAttr aclrtMemcpyBatchAttr;
typedef struct aclrtPhysicalMemProp aclrtPhysicalMemProp;
typedef struct aclrtPtrAttributes aclrtPtrAttributes;
typedef struct aclrtUtilizationInfo aclrtUtilizationInfo;
typedef struct aclskOptions aclskOptions;
typedef union aclrtStreamAttrValue aclrtStreamAttrValue;

/* torch-npu holds an array of these. */
#define MAX_MEM_UCE_INFO_ARRAY_SIZE 128
typedef struct aclrtMemUceInfo {
  void* opaque[16];
} aclrtMemUceInfo;

#endif
