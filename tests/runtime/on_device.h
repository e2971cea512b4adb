// A device and tensors on it, through the C interface alone.
#pragma once

#include <vector>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "support.h"

namespace jumar::test {

/// Whether a call returned `wanted`, with a message that says `cause`.
inline testing::AssertionResult refused(int status, int wanted, std::string_view cause) {
  const char* message = aclGetRecentErrMsg();
  if (status != wanted) return testing::AssertionFailure() << "the status is " << status;
  return mentions(message != nullptr ? message : "", cause);
}

class OnDevice : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  }
  void TearDown() override {
    EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
    EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
  }

  aclrtStream stream = nullptr;
};

template <typename T>
class DeviceTensor {
 public:
  static constexpr aclDataType kType = std::is_same_v<T, float>    ? ACL_FLOAT
                                       : std::is_same_v<T, double> ? ACL_DOUBLE
                                                                   : ACL_INT64;

  /// Missing values are zero.
  DeviceTensor(const std::vector<int64_t>& shape, std::vector<T> values = {},
               aclDataType dtype = kType, aclFormat format = ACL_FORMAT_ND) {
    for (const int64_t size : shape) count_ *= size;
    values.resize(count_);
    EXPECT_EQ(aclrtMalloc(&data, std::max<size_t>(bytes(), 1), ACL_MEM_MALLOC_HUGE_FIRST),
              ACL_SUCCESS);
    EXPECT_EQ(aclrtMemcpy(data, bytes(), values.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE),
              ACL_SUCCESS);
    handle_ = aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, format, shape.data(),
                              shape.size(), data);
  }
  DeviceTensor(const DeviceTensor&) = delete;
  DeviceTensor& operator=(const DeviceTensor&) = delete;
  ~DeviceTensor() {
    aclDestroyTensor(handle_);
    if (data != nullptr) aclrtFree(data);
  }

  operator aclTensor*() const { return handle_; }
  size_t bytes() const { return count_ * sizeof(T); }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    EXPECT_EQ(aclrtMemcpy(values.data(), bytes(), data, bytes(), ACL_MEMCPY_DEVICE_TO_HOST),
              ACL_SUCCESS);
    return values;
  }

  void* data = nullptr;

 private:
  size_t count_ = 1;
  aclTensor* handle_ = nullptr;
};

using Floats = DeviceTensor<float>;
using Ints = DeviceTensor<int64_t>;

/// Both phases and the synchronisation; returns the first status that is not success.
template <typename First, typename Second, typename... Args>
int call(aclrtStream stream, First first, Second second, const Args&... args) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  if (const int status = first(args..., &size, &executor)) return status;
  if (const int status = second(nullptr, size, executor, stream)) return status;
  return aclrtSynchronizeStream(stream);
}

#define CALL(op, ...) call(stream, aclnn##op##GetWorkspaceSize, aclnn##op, __VA_ARGS__)

}  // namespace jumar::test
