// libhccl.so, where every call is refused. A C caller may pass more arguments than a function
// takes.
#include "runtime/boundary.h"

namespace {

int refuse(const char* function) {
  constexpr int kNotSupported = 5;
  jumar::runtime::guard(jumar::runtime::Api::acl, function, [] {
    jumar::fail("jumar does not have HCCL's own calls, only torch.distributed over Gloo");
  });
  return kNotSupported;
}

}  // namespace

#define REFUSED(name) \
  extern "C" int name() { return refuse(#name); }

REFUSED(HcclAllGather)
REFUSED(HcclAllReduce)
REFUSED(HcclAlltoAll)
REFUSED(HcclAlltoAllV)
REFUSED(HcclBarrier)
REFUSED(HcclBroadcast)
REFUSED(HcclCommDestroy)
REFUSED(HcclCommInitAll)
REFUSED(HcclCommInitClusterInfo)
REFUSED(HcclCommInitRootInfo)
REFUSED(HcclGetCommName)
REFUSED(HcclGetRankId)
REFUSED(HcclGetRankSize)
REFUSED(HcclGetRootInfo)
REFUSED(HcclRecv)
REFUSED(HcclReduce)
REFUSED(HcclReduceScatter)
REFUSED(HcclScatter)
REFUSED(HcclSend)
