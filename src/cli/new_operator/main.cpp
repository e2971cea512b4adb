// Calls the operator as any AscendCL program would, and compares the result with a plain loop.
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "acl/acl.h"
#include "aclnn_new_operator.h"

#define CHECK(call)                                                      \
  do {                                                                   \
    if (const int status = (call)) {                                     \
      std::fprintf(stderr, "%s failed with status %d\n", #call, status); \
      std::exit(1);                                                      \
    }                                                                    \
  } while (false)

struct DeviceVector {
  void* data = nullptr;
  aclTensor* tensor = nullptr;

  explicit DeviceVector(const std::vector<float>& values) {
    const auto length = static_cast<int64_t>(values.size());
    const size_t bytes = values.size() * sizeof(float);
    CHECK(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    CHECK(aclrtMemcpy(data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    tensor = aclCreateTensor(&length, 1, ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, &length, 1, data);
  }
  DeviceVector(const DeviceVector&) = delete;
  ~DeviceVector() {
    aclDestroyTensor(tensor);
    aclrtFree(data);
  }
};

static bool IsRight(size_t length, aclrtStream stream) {
  constexpr float kAlpha = 0.5f;
  std::vector<float> x(length), y(length), z(length);
  for (size_t i = 0; i < length; ++i) {
    x[i] = static_cast<float>(i % 1000);
    y[i] = static_cast<float>(i % 77) - 30;
  }
  const DeviceVector xDevice(x), yDevice(y), zDevice(z);

  uint64_t workspaceSize = 0;
  aclOpExecutor* executor = nullptr;
  CHECK(aclnnNewOperatorGetWorkspaceSize(xDevice.tensor, yDevice.tensor, kAlpha, zDevice.tensor,
                                         &workspaceSize, &executor));
  void* workspace = nullptr;
  if (workspaceSize > 0) CHECK(aclrtMalloc(&workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));
  CHECK(aclnnNewOperator(workspace, workspaceSize, executor, stream));
  CHECK(aclrtSynchronizeStream(stream));
  if (workspace != nullptr) CHECK(aclrtFree(workspace));

  const size_t bytes = length * sizeof(float);
  CHECK(aclrtMemcpy(z.data(), bytes, zDevice.data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  for (size_t i = 0; i < length; ++i) {
    const float expected = x[i] + kAlpha * y[i];
    if (z[i] != expected) {
      std::printf("length %zu: z[%zu] is %g, but should be %g\n", length, i, z[i], expected);
      return false;
    }
  }
  std::printf("length %zu: correct\n", length);
  return true;
}

int main() {
  aclrtStream stream = nullptr;
  CHECK(aclInit(nullptr));
  CHECK(aclrtSetDevice(0));
  CHECK(aclrtCreateStream(&stream));
  // Part of a block, a few cores, and several tiles on every core.
  const bool right = IsRight(3, stream) && IsRight(5001, stream) && IsRight(1000003, stream);
  CHECK(aclrtDestroyStream(stream));
  CHECK(aclrtResetDevice(0));
  CHECK(aclFinalize());
  return right ? 0 : 1;
}
