// A long run of scalar accesses takes a short way past the observers. Each fault has to show at the
// end of such a run as it does by itself.
#include "aicore/kernels.h"

namespace jumar::test {
namespace {

constexpr uint32_t kCount = 256;

float sum_of(const LocalTensor<float>& tensor, uint32_t count) {
  float sum = 0;
  for (uint32_t i = 0; i < count; ++i) sum += tensor.GetValue(i);
  return sum;
}

TEST(ScalarRuns, WhatTheyWriteIsDefinedAndNothingElse) {
  const Gm<float> out(kCount);
  expect_clean([&] {
    Ub ub;
    const LocalTensor<float> x = ub.filled<float>(kCount, 2);
    EXPECT_EQ(sum_of(x, kCount), 2 * kCount);
    DataCopy(out.at(), x, kCount);
  });
  expect_finding("uninitialized-read", [] {
    Ub ub;
    const LocalTensor<float> x = ub.fresh(kCount);
    for (uint32_t i = 0; i + 1 < kCount; ++i) x.SetValue(i, 1);
    for (uint32_t i = 0; i < kCount; ++i) FAULTY(x.GetValue(i));
  });
}

TEST(ScalarRuns, MoveElementsOfEverySize) {
  struct Odd {
    uint8_t bytes[3];
  };
  expect_clean([] {
    Ub ub;
    const auto fill_and_read = [&]<typename T>(T value) {
      const LocalTensor<T> x = ub.fresh(kCount).ReinterpretCast<T>();
      for (uint32_t i = 0; i < 20; ++i) x.SetValue(i, value);
      for (uint32_t i = 0; i < 20; ++i) {
        const T read = x.GetValue(i);
        EXPECT_EQ(std::memcmp(&read, &value, sizeof value), 0) << sizeof value << " bytes";
      }
    };
    fill_and_read(int8_t{-3});
    fill_and_read(int16_t{-300});
    fill_and_read(Odd{{1, 2, 3}});
    fill_and_read(int32_t{-70000});
    fill_and_read(int64_t{-5'000'000'000});
  });
}

TEST(ScalarRuns, EndAtTheirBuffer) {
  expect_finding("ub-out-of-bounds", [] {
    Ub ub;
    const LocalTensor<float> x = ub.filled(kCount);
    const LocalTensor<float> next = ub.filled(kCount);
    sum_of(next, kCount);
    for (uint32_t i = 0; i <= kCount; ++i) FAULTY(x.GetValue(i));
  });
}

TEST(ScalarRuns, EndWithTheirTensor) {
  expect_finding("use-after-free", [] {
    TPipe pipe;
    OutQue queue;
    pipe.InitBuffer(queue, 1, kCount * sizeof(float));
    LocalTensor<float> x = queue.AllocTensor<float>();
    for (uint32_t i = 0; i < kCount; ++i) x.SetValue(i, 1);
    queue.FreeTensor(x);
    FAULTY(x.SetValue(0, 1));
  });
}

TEST(ScalarRuns, StillOrderTheOtherPipes) {
  const Gm<float> in(kCount);
  const Gm<float> out(kCount);
  const auto kernel = [&](bool waits) {
    Ub ub;
    const LocalTensor<float> x = ub.filled(kCount);
    sum_of(x, kCount);
    // The last of the reads waits for this copy, and so does all that follows it.
    DataCopy(x[kCount - 8], in.at(), 8);
    sum_of(x, waits ? kCount : kCount - 8);
    FAULTY(DataCopy(out.at(), x, kCount));
  };
  expect_clean([&] { kernel(true); });
  expect_finding("pipe-race", [&] { kernel(false); });
}

TEST(ScalarRuns, AreRecordedWithoutAutomaticSynchronisation) {
  const Gm<float> out(8);
  const OptionsGuard guard;
  ChangeOptions()->auto_sync = false;
  expect_finding("pipe-race", [&] {
    Ub ub;
    const LocalTensor<float> x = ub.fresh(kCount);
    for (uint32_t i = 0; i < kCount; ++i) x.SetValue(i, 1);
    FAULTY(DataCopy(out.at(), x[kCount - 8], 8));
  });
}

}  // namespace
}  // namespace jumar::test
