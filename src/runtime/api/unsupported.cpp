// libascendcl.so: what clients link to, and jumar lacks. The headers declare only those of the
// refused calls that projects keep for a second device or a faster mode. A C caller may pass more
// arguments than a function takes.
#include "acl/acl.h"
#include "runtime/boundary.h"

using namespace jumar;
using namespace jumar::runtime;

namespace {

/// Not ACL_ERROR_RT_FEATURE_NOT_SUPPORT, at which torch-npu warns and goes on without the result.
aclError refuse(const char* function, const char* feature) {
  return guard(Api::acl, function,
               [&] { fail(Status{ACL_ERROR_API_NOT_SUPPORT}, "jumar does not have {}", feature); });
}

constexpr const char* kBinaries = "a way to run binaries of the vendor's compiler";
constexpr const char* kCapture = "stream capture";
constexpr const char* kDump = "the vendor's dump tool";
constexpr const char* kProfiler = "the vendor's profiler; try JUMAR_PROFILE";
constexpr const char* kSharing = "device memory that processes share";
constexpr const char* kVirtualMemory = "virtual memory management";

}  // namespace

#define REFUSED(name, feature)          \
  aclError refused_##name() asm(#name); \
  aclError refused_##name() { return refuse(#name, feature); }

REFUSED(aclmdlFinalizeDump, kDump)
REFUSED(aclmdlInitDump, kDump)
REFUSED(aclmdlRICaptureBegin, kCapture)
REFUSED(aclmdlRICaptureEnd, kCapture)
REFUSED(aclmdlRIDestroy, kCapture)
REFUSED(aclmdlRIExecuteAsync, kCapture)
REFUSED(aclmdlSetDump, kDump)
REFUSED(aclprofInit, kProfiler)
REFUSED(aclrtFreePhysical, kVirtualMemory)
REFUSED(aclrtGetFunctionAddr, kBinaries)
REFUSED(aclrtIpcMemClose, kSharing)
REFUSED(aclrtIpcMemGetExportKey, kSharing)
REFUSED(aclrtIpcMemImportByKey, kSharing)
REFUSED(aclrtIpcMemSetImportPid, kSharing)
REFUSED(aclrtMallocPhysical, kVirtualMemory)
REFUSED(aclrtMapMem, kVirtualMemory)
REFUSED(aclrtMemExportToShareableHandle, kSharing)
REFUSED(aclrtMemImportFromShareableHandle, kSharing)
REFUSED(aclrtMemSetPidToShareableHandle, kSharing)
REFUSED(aclrtReleaseMemAddress, kVirtualMemory)
REFUSED(aclrtReserveMemAddress, kVirtualMemory)
REFUSED(aclrtUnmapMem, kVirtualMemory)
REFUSED(rtDevBinaryRegister, kBinaries)
REFUSED(rtFunctionRegister, kBinaries)
REFUSED(rtKernelLaunch, kBinaries)

// These only prepare or tune work that is refused where it starts, with a better message.
#define ACCEPTED(name) \
  extern "C" aclError name() { return ACL_SUCCESS; }

ACCEPTED(HcclSetConfig)
ACCEPTED(MsprofGetHashId)
ACCEPTED(MsprofRegisterCallback)
ACCEPTED(MsprofReportAdditionalInfo)
ACCEPTED(MsprofReportApi)
ACCEPTED(MsprofReportCompactInfo)
ACCEPTED(MsprofSysCycleTime)
ACCEPTED(aclSetCompileopt)
ACCEPTED(aclrtSetStreamOverflowSwitch)
