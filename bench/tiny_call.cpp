// What an aclnn call costs when there is next to nothing to compute: both phases and the
// synchronisation.
#include <benchmark/benchmark.h>

#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_gather_v2.h"

namespace {

aclTensor* zeros(aclDataType dtype, const std::vector<int64_t>& shape) {
  constexpr size_t kBytes = 4096;
  void* data = nullptr;
  aclrtMalloc(&data, kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemset(data, kBytes, 0, kBytes);
  return aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, shape.data(),
                         shape.size(), data);
}

void tiny_gather(benchmark::State& state) {
  aclrtStream stream = nullptr;
  aclrtSetDevice(0);
  aclrtCreateStream(&stream);
  const aclTensor* table = zeros(ACL_FLOAT, {16, 8});
  const aclTensor* index = zeros(ACL_INT64, {4});
  const aclTensor* out = zeros(ACL_FLOAT, {4, 8});
  for ([[maybe_unused]] auto iteration : state) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    if (aclnnGatherV2GetWorkspaceSize(table, 0, index, out, &size, &executor) != 0 ||
        aclnnGatherV2(nullptr, size, executor, stream) != 0 ||
        aclrtSynchronizeStream(stream) != 0) {
      state.SkipWithError(aclGetRecentErrMsg());
      break;
    }
  }
  aclrtDestroyStream(stream);
}
BENCHMARK(tiny_gather)->UseRealTime();

}  // namespace

BENCHMARK_MAIN();
