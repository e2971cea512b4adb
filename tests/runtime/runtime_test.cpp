// AscendCL: memory, streams, events and executors.
#include <future>
#include <thread>

#include "aclnnop/aclnn_gather.h"
#include "aclnnop/aclnn_repeat_interleave.h"
#include "core/thread_pool.h"
#include "hccl/hccl.h"
#include "on_device.h"
#include "runtime/device.h"
#include "runtime/executor.h"
#include "runtime/simulation.h"

namespace jumar::test {
namespace {

using Runtime = OnDevice;
using Values = std::vector<float>;

constexpr int kInvalid = ACL_ERROR_INVALID_PARAM;

/// Holds a stream up until it is opened.
class Gate {
 public:
  explicit Gate(aclrtStream stream) {
    runtime::stream_of(stream)->enqueue([opened = opened_.get_future().share()] { opened.wait(); });
  }
  void open() { opened_.set_value(); }

 private:
  std::promise<void> opened_;
};

aclOpExecutor* plan_doubling(const aclTensor* self, int64_t size, const aclTensor* out) {
  uint64_t workspace = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_EQ(aclnnRepeatInterleaveIntGetWorkspaceSize(self, 2, size, out, &workspace, &executor), 0);
  return executor;
}

TEST(Device, MustBeSetAndMustExist) {
  void* data = nullptr;
  EXPECT_TRUE(refused(aclrtMalloc(&data, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_CONTEXT_NULL,
                      "aclrtSetDevice"));
  EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
  EXPECT_TRUE(refused(aclrtSetDevice(3), ACL_ERROR_RT_INVALID_DEVICEID, "no device 3"));
  ASSERT_EQ(aclInit(nullptr), ACL_SUCCESS);
  EXPECT_TRUE(refused(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE, "already"));

  aclrtContext made = nullptr;
  aclrtContext current = nullptr;
  ASSERT_EQ(aclrtCreateContext(&made, 0), ACL_SUCCESS);
  ASSERT_EQ(aclrtGetCurrentContext(&current), ACL_SUCCESS);
  EXPECT_EQ(current, made);
  ASSERT_EQ(aclrtDestroyContext(made), ACL_SUCCESS);
  EXPECT_TRUE(refused(aclrtSetCurrentContext(made), ACL_ERROR_RT_CONTEXT_NULL, "destroyed"));
  EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
}

TEST_F(Runtime, MemoryIsAlignedCountedAndReused) {
  size_t before = 0;
  size_t during = 0;
  size_t total = 0;
  void* first = nullptr;
  void* second = nullptr;
  constexpr size_t kSize = 100 << 20;
  aclrtGetMemInfo(ACL_HBM_MEM, &before, &total);
  ASSERT_EQ(aclrtMalloc(&first, kSize, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  aclrtGetMemInfo(ACL_HBM_MEM, &during, &total);
  EXPECT_EQ(before - during, kSize);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(first) % 512, 0U);
  ASSERT_EQ(aclrtFree(first), ACL_SUCCESS);
  ASSERT_EQ(aclrtMalloc(&second, kSize, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  EXPECT_EQ(second, first);
  ASSERT_EQ(aclrtFree(second), ACL_SUCCESS);
  for (const size_t size : {total + 1, SIZE_MAX}) {
    EXPECT_TRUE(refused(aclrtMalloc(&first, size, ACL_MEM_MALLOC_HUGE_FIRST),
                        ACL_ERROR_RT_MEMORY_ALLOCATION, "cannot allocate"));
  }
}

TEST_F(Runtime, BadPointersAreNamed) {
  float host[8] = {};
  Floats device({4});
  void* data = std::exchange(device.data, nullptr);
  EXPECT_TRUE(refused(aclrtMemcpy(data, 32, host, 32, ACL_MEMCPY_HOST_TO_DEVICE), kInvalid,
                      "[0, 32) of an allocation of 16 bytes"));
  EXPECT_TRUE(
      refused(aclrtMemcpy(data, 8, host, 16, ACL_MEMCPY_HOST_TO_DEVICE), kInvalid, "destMax"));
  EXPECT_TRUE(refused(aclrtMemcpyAsync(host, 16, data, 16, ACL_MEMCPY_HOST_TO_DEVICE, stream),
                      kInvalid, "src is at"));
  EXPECT_TRUE(refused(aclrtMemset(data, 64, 0, 64), kInvalid, "16 bytes"));
  EXPECT_TRUE(refused(aclrtFree(host), kInvalid, "not allocated"));
  EXPECT_TRUE(refused(aclrtFreeHost(data), kInvalid, "pinned"));
  EXPECT_TRUE(refused(aclrtFree(static_cast<char*>(data) + 4), kInvalid, "not the start"));
  ASSERT_EQ(aclrtFree(data), ACL_SUCCESS);
  const Floats same_size({4});
  EXPECT_TRUE(refused(aclrtFree(data), kInvalid, "already freed"));
  EXPECT_TRUE(refused(aclrtMemcpy(host, 16, data, 16, ACL_MEMCPY_DEFAULT), kInvalid, "freed"));
}

TEST_F(Runtime, ATimeoutStandsStillDuringASimulation) {
  const runtime::Simulating simulating;
  runtime::stream_of(stream)->enqueue(
      [] { std::this_thread::sleep_for(std::chrono::milliseconds(30)); });
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(stream, 2), ACL_SUCCESS);
}

TEST_F(Runtime, ALaunchReturnsAtOnceAndRunsWithNobodyWaiting) {
  const OptionsGuard guard;
  ChangeOptions()->suppress = "stream-race";  // it looks at the output too early on purpose
  const Floats self({2}, {1, 2});
  const Floats out({4});
  Gate gate(stream);
  ASSERT_EQ(aclnnRepeatInterleaveInt(nullptr, 0, plan_doubling(self, 4, out), stream), 0);
  EXPECT_TRUE(refused(aclrtSynchronizeStreamWithTimeout(stream, 5),
                      ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "5 ms"));
  EXPECT_EQ(out.read(), Values(4));
  gate.open();
  for (auto status = ACL_STREAM_STATUS_NOT_READY; status != ACL_STREAM_STATUS_COMPLETE;) {
    ASSERT_EQ(aclrtStreamQuery(stream, &status), ACL_SUCCESS);
    std::this_thread::yield();
  }
  EXPECT_EQ(out.read(), (Values{1, 1, 2, 2}));
}

TEST_F(Runtime, ATaskAndItsHelpersKeepTheSettingsOfWhenItWasQueued) {
  const OptionsGuard guard;
  ChangeOptions()->threads = 2;
  Gate gate(stream);
  std::string seen[3][2];
  const char* socs[] = {"Ascend310P3", "Ascend910B4", "Ascend310P3"};
  for (int task = 0; task < 3; ++task) {
    ChangeOptions()->soc = &soc_named(socs[task]);
    runtime::stream_of(stream)->enqueue([&seen, task] {
      parallel_for(2, 1, [&](int64_t begin, int64_t end) {
        std::fill(seen[task] + begin, seen[task] + end, options().soc->name);
      });
    });
  }
  gate.open();
  ChangeOptions()->soc = &soc_named("Ascend910B1");
  ASSERT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  for (int task = 0; task < 3; ++task) {
    for (const std::string& name : seen[task]) EXPECT_EQ(name, socs[task]);
  }
  EXPECT_STREQ(options().soc->name, "Ascend910B1");
}

TEST_F(Runtime, WhatOnlyLinksFailsByName) {
  EXPECT_TRUE(refused(HcclBarrier(nullptr, stream), HCCL_E_NOT_SUPPORT, "HcclBarrier"));
  EXPECT_TRUE(refused(aclrtIpcMemClose("key"), ACL_ERROR_API_NOT_SUPPORT, "processes share"));
  EXPECT_TRUE(refused(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL),
                      ACL_ERROR_API_NOT_SUPPORT, "stream capture"));
}

TEST_F(Runtime, AnEventOrdersTwoStreams) {
  aclrtStream second = nullptr;
  aclrtEvent started = nullptr;
  aclrtEvent produced = nullptr;
  ASSERT_EQ(aclrtCreateStream(&second), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateEvent(&started), ACL_SUCCESS);
  ASSERT_EQ(aclrtCreateEvent(&produced), ACL_SUCCESS);
  const Floats self({1});
  const Floats middle({2});
  const Floats out({4});

  aclrtRecordEvent(started, stream);
  Gate gate(stream);
  float value = 7;
  aclrtMemcpyAsync(self.data, 4, &value, 4, ACL_MEMCPY_HOST_TO_DEVICE, stream);
  value = -1;  // The copy has its own.
  aclnnRepeatInterleaveInt(nullptr, 0, plan_doubling(self, 2, middle), stream);
  aclrtRecordEvent(produced, stream);
  aclrtStreamWaitEvent(second, produced);
  aclnnRepeatInterleaveInt(nullptr, 0, plan_doubling(middle, 4, out), second);

  float ms = 0;
  EXPECT_EQ(aclrtSynchronizeStreamWithTimeout(second, 20), ACL_ERROR_RT_STREAM_SYNC_TIMEOUT);
  EXPECT_TRUE(refused(aclrtEventElapsedTime(&ms, produced, produced), kInvalid, "not happened"));
  gate.open();
  ASSERT_EQ(aclrtSynchronizeStream(second), ACL_SUCCESS);
  EXPECT_EQ(out.read(), Values(4, 7));
  ASSERT_EQ(aclrtEventElapsedTime(&ms, started, produced), ACL_SUCCESS);
  EXPECT_GT(ms, 0);
  EXPECT_EQ(aclrtDestroyEvent(started), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyEvent(produced), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyStream(second), ACL_SUCCESS);
  EXPECT_TRUE(refused(aclrtSynchronizeStream(second), kInvalid, "destroyed"));
}

TEST_F(Runtime, AnExecutorIsConsumedUnlessItIsRepeatable) {
  const Floats first({2}, {1, 2});
  const Floats second({2}, {3, 4});
  const Floats out({4});
  const Floats other_out({4});
  aclOpExecutor* once = plan_doubling(first, 4, out);
  EXPECT_TRUE(refused(aclnnGather(nullptr, 0, once, stream), ACLNN_ERR_PARAM_INVALID,
                      "made for aclnnRepeatInterleaveInt"));
  ASSERT_EQ(aclnnRepeatInterleaveInt(nullptr, 0, once, stream), 0);
  EXPECT_TRUE(refused(aclnnRepeatInterleaveInt(nullptr, 0, once, stream), ACLNN_ERR_PARAM_INVALID,
                      "repeatable"));

  aclOpExecutor* again = plan_doubling(first, 4, out);
  ASSERT_EQ(aclSetAclOpExecutorRepeatable(again), 0);
  Gate gate(stream);  // Each launch keeps the addresses that it was given.
  ASSERT_EQ(aclnnRepeatInterleaveInt(nullptr, 0, again, stream), 0);
  ASSERT_EQ(aclSetInputTensorAddr(again, 0, first, second.data), 0);
  ASSERT_EQ(aclSetOutputTensorAddr(again, 0, out, other_out.data), 0);
  ASSERT_EQ(aclnnRepeatInterleaveInt(nullptr, 0, again, stream), 0);
  ASSERT_EQ(aclSetOutputTensorAddr(again, 0, out, second.data), 0);
  EXPECT_TRUE(refused(aclnnRepeatInterleaveInt(nullptr, 0, again, stream), ACLNN_ERR_PARAM_INVALID,
                      "allocation of 8 bytes"));
  ASSERT_EQ(aclDestroyAclOpExecutor(again), 0);
  gate.open();
  ASSERT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
  EXPECT_EQ(out.read(), (Values{1, 1, 2, 2}));
  EXPECT_EQ(other_out.read(), (Values{3, 3, 4, 4}));
}

TEST_F(Runtime, MemoryFreedBetweenThePhasesIsRefused) {
  Floats self({2});
  const Floats out({4});
  aclOpExecutor* executor = plan_doubling(self, 4, out);
  aclrtFree(std::exchange(self.data, nullptr));
  EXPECT_TRUE(refused(aclnnRepeatInterleaveInt(nullptr, 0, executor, stream),
                      ACLNN_ERR_PARAM_INVALID, "freed"));
}

TEST_F(Runtime, AShortWorkspaceIsRefused) {
  const Floats small({4});
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  const auto planner = [](std::span<const Tensor>) {
    return runtime::Launch{[](std::byte*) {}, 64};
  };
  runtime::prepare("op", {}, planner, &size, &executor);
  EXPECT_TRUE(mentions(error_of([&] { runtime::submit("op", small.data, 16, executor, stream); }),
                       "asked for 64"));
  EXPECT_TRUE(mentions(error_of([&] { runtime::submit("op", small.data, size, executor, stream); }),
                       "allocation of 16"));
}

TEST_F(Runtime, ATensorDescribesItself) {
  const int64_t shape[] = {2, 3};
  const int64_t storage[] = {9};
  aclTensor* tensor =
      aclCreateTensor(shape, 2, ACL_INT16, nullptr, 3, ACL_FORMAT_NCL, storage, 1, nullptr);
  int64_t* strides = nullptr;
  uint64_t count = 0;
  ASSERT_EQ(aclGetViewStrides(tensor, &strides, &count), 0);
  EXPECT_EQ(std::vector(strides, strides + count), (std::vector<int64_t>{3, 1}));
  delete[] strides;
  aclFormat format = ACL_FORMAT_UNDEFINED;
  ASSERT_EQ(aclGetFormat(tensor, &format), 0);
  EXPECT_EQ(format, ACL_FORMAT_NCL);

  const bool flags[] = {true, false, true};
  const aclBoolArray* array = aclCreateBoolArray(flags, 3);
  ASSERT_EQ(aclGetBoolArraySize(array, &count), 0);
  EXPECT_EQ(count, 3U);
  EXPECT_EQ(aclDestroyBoolArray(array), 0);
  EXPECT_EQ(aclDestroyTensorList(aclCreateTensorList(&tensor, 1)), 0);
  EXPECT_TRUE(refused(aclDestroyTensor(tensor), ACLNN_ERR_PARAM_INVALID, "destroyed"));
}

TEST_F(Runtime, EightThreadsShareThreeStreams) {
  const OptionsGuard guard;
  ChangeOptions()->threads = 8;
  aclrtStream streams[] = {stream, nullptr, nullptr};  // The second stays the default stream.
  ASSERT_EQ(aclrtCreateStream(&streams[2]), ACL_SUCCESS);
  constexpr int64_t kLength = 50000;
  const auto work = [&](int id) {
    aclrtEvent done = nullptr;
    aclrtCreateEvent(&done);
    for (int round = 0; round < 10; ++round) {
      const auto value = static_cast<float>(100 * id + round);
      const Floats self({kLength}, Values(kLength, value));
      const Floats middle({2 * kLength});
      const Floats out({4 * kLength});
      aclrtStream producer = streams[id % 3];
      aclrtStream consumer = streams[round % 3];
      aclnnRepeatInterleaveInt(nullptr, 0, plan_doubling(self, 2 * kLength, middle), producer);
      aclrtRecordEvent(done, producer);
      aclrtStreamWaitEvent(consumer, done);
      aclnnRepeatInterleaveInt(nullptr, 0, plan_doubling(middle, 4 * kLength, out), consumer);
      EXPECT_EQ(aclrtSynchronizeStream(consumer), ACL_SUCCESS);
      EXPECT_TRUE(out.read() == Values(4 * kLength, value));
    }
    aclrtDestroyEvent(done);
  };
  {
    std::jthread threads[8];
    for (int id = 0; id < 8; ++id) threads[id] = std::jthread(work, id);
  }
  EXPECT_EQ(aclrtDestroyStream(streams[2]), ACL_SUCCESS);
}

TEST_F(Runtime, RegisteredHostMemoryServesAsEitherKind) {
  Values host{1, 2, 3, 4};
  const Floats other({2}, {8, 9});
  void* mapped = nullptr;
  ASSERT_EQ(aclrtHostRegisterV2(&host[1], 8, ACL_HOST_REG_MAPPED), ACL_SUCCESS);
  EXPECT_TRUE(refused(aclrtHostRegister(host.data(), 8, ACL_HOST_REGISTER_MAPPED, &mapped),
                      kInvalid, "already registered"));
  EXPECT_TRUE(refused(aclrtHostRegister(other.data, 8, ACL_HOST_REGISTER_MAPPED, &mapped), kInvalid,
                      "device memory"));
  EXPECT_TRUE(refused(aclrtHostGetDevicePointer(&host[3], &mapped, 0), kInvalid, "was not given"));
  ASSERT_EQ(aclrtHostGetDevicePointer(&host[1], &mapped, 0), ACL_SUCCESS);
  Values tail(3);
  EXPECT_EQ(aclrtMemcpy(tail.data(), 12, &host[1], 12, ACL_MEMCPY_HOST_TO_HOST), ACL_SUCCESS);
  EXPECT_EQ(tail, (Values{2, 3, 4}));

  EXPECT_EQ(aclrtMemcpyAsync(mapped, 8, other.data, 8, ACL_MEMCPY_DEVICE_TO_DEVICE, stream), 0);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpyAsync(other.data, 8, &host[2], 4, ACL_MEMCPY_HOST_TO_DEVICE, stream), 0);
  EXPECT_EQ(aclrtHostUnregister(&host[1]), ACL_SUCCESS);
  EXPECT_EQ(host, (Values{1, 8, 9, 4}));
  EXPECT_EQ(other.read(), (Values{9, 9}));
  EXPECT_TRUE(refused(aclrtHostUnregister(&host[1]), kInvalid, "registered range"));
}

}  // namespace
}  // namespace jumar::test
