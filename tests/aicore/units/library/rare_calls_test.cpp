// Calls that few kernels make, and other names for common ones.
#include <filesystem>

#include "aicore/units/library/numbers.h"
#include "core/files.h"

namespace jumar::test {
namespace {

static_assert(GetBitCount<1>(0b1011) == 3 && GetBitCount<0>(0b1011) == 61);
static_assert(GetSFFValue<0>(0b1011) == 2 && GetSFFValue<1>(0) == -1);
static_assert(CountLeadingZero(0b1011) == 60);
static_assert(DivCeil(9, 4) == 3 && CeilDivision(8, 4) == 2);
static_assert(GetSortOffset<float>(3) == 6 && GetSortOffset<half>(3) == 12);
static_assert(GetDataBlockSizeInBytes() == 32 && TOTAL_UB_SIZE == 192 << 10);
static_assert(SupportType<half, float, half>() && !IsSameType<half, float>::value);
static_assert(Std::is_tuple_v<decltype(MakeShape(1, 2))> && !Std::is_tuple_v<int>);

const Values xs = numbers(64, 1);

TEST(RareCalls, TensorsDescribeAndMoveThemselves) {
  expect_clean([] {
    Ub ub;
    TBuf<TPosition::VECIN> buffer;
    ub.InitBuffer(buffer, 256);
    const auto whole = buffer.Get<float>();
    for (uint32_t i = 0; i < 64; ++i) whole.SetValue(i, xs[i]);
    auto part = buffer.GetWithOffset<float>(8, 64);
    EXPECT_EQ(part.GetLength(), 32);
    EXPECT_EQ(part.GetPosition(), static_cast<int32_t>(TPosition::VECIN));
    expect(part, 8, [](size_t i) { return xs[16 + i]; });
    part.SetAddrWithOffset(whole, 24);
    part.SetBufferLen(64);
    EXPECT_EQ(part.GetSize(), 16);
    expect(part, 16, [](size_t i) { return xs[24 + i]; });
    const uint32_t shape[] = {2, 8};
    part.SetShapeInfo({2, shape});
    EXPECT_EQ(GetShapeSize(part.GetShapeInfo()), 16);

    LocalTensor<uint8_t> rest;
    ASSERT_TRUE((PopStackBuffer<uint8_t, TPosition::LCM>(rest)));
    EXPECT_EQ(rest.GetPhyAddr(), whole.GetPhyAddr() + 256);
  });
}

TEST(RareCalls, ATensorIsSavedAsItsBytes) {
  const std::string path = testing::TempDir() + "saved_tensor.bin";
  expect_clean([&] {
    Ub ub;
    EXPECT_EQ(ub.filled<uint8_t>(32, 'x').ToFile(path), 0);
  });
  EXPECT_EQ(read_file(path), std::string(32, 'x'));
  std::filesystem::remove(path);
}

TEST(RareCalls, AQueueSaysWhatItHolds) {
  expect_clean([] {
    TPipe pipe;
    InQue queue;
    pipe.InitBuffer(queue, 1, 32);
    EXPECT_FALSE(queue.HasTensorInQue());
    queue.EnQue(queue.AllocTensor<float>());
    EXPECT_TRUE(queue.HasTensorInQue() && !queue.VacantInQue() && !queue.HasIdleBuffer());
    queue.FreeTensor(queue.DeQue<float>());
    EXPECT_TRUE(queue.HasIdleBuffer());
  });
}

TEST(RareCalls, TQueSyncIsAFlag) {
  const Gm<float> out(8);
  expect_clean([&] {
    Ub ub;
    const auto tensor = ub.fresh(8);
    TQueSync<PIPE_V, PIPE_MTE3> sync;
    Duplicate(tensor, 3.0F, 8);
    sync.SetFlag(0);
    sync.WaitFlag(0);
    DataCopy(out.at(), tensor, 8);
  });
  EXPECT_EQ(out.values(), std::vector(8, 3.0F));
}

void add_to(std::atomic<int>* total, int amount) { *total += amount; }

TEST(RareCalls, AsyncRunsOnOneKindOfCore) {
  std::atomic<int> calls = 0;
  expect_clean(
      [&] {
        Async<EngineType::AIV, add_to>(&calls, 1);
        Async<EngineType::AIC, add_to>(&calls, 10);
      },
      3);
  EXPECT_EQ(calls, 3);
}

TEST(RareCalls, NewerNamesComputeTheSame) {
  expect_clean([] {
    Ub ub;
    const auto x = put(ub, xs), out = put(ub, xs);
    MulAddRelu(out, x, x, 64);
    expect(out, 64, [](size_t i) { return std::max(xs[i] * xs[i] + xs[i], 0.0); });
    ArithProgression(out, 5.0F, -2.0F, 64);
    expect(out, 64, [](size_t i) { return 5 - 2 * static_cast<double>(i); });
    ReduceSum(out, x, ub.fresh(64), 64);
    EXPECT_EQ(GetReduceRepeatSumSpr<float>(), sum_of(64, [](size_t i) { return xs[i]; }));
    WholeReduceMax(out, x, 64, 1, 1, 1, 8);
    float largest = 0;
    GetReduceRepeatMaxMinSpr(largest);
    EXPECT_EQ(largest, std::ranges::max(xs));
    EXPECT_EQ(get_max_min_cnt() >> 32, std::ranges::max_element(xs) - xs.begin());
    EXPECT_EQ(ToFloat(ToBfloat16(257.0F)), 256);
  });
}

TEST(RareCalls, RawTransposeAndSort) {
  expect_clean([] {
    Ub ub;
    const Values counting = tabulate(256, [](size_t i) { return static_cast<double>(i); });
    const auto square = put<uint16_t>(ub, counting), turned = ub.fresh<uint16_t>(256);
    vtranspose(reinterpret_cast<uint16_t*>(turned.GetPhyAddr()),
               reinterpret_cast<uint16_t*>(square.GetPhyAddr()));
    expect(turned, 256, [&](size_t i) { return counting[i % 16 * 16 + i / 16]; });

    const auto records = ub.fresh(64);
    vbitsort(reinterpret_cast<float*>(records.GetPhyAddr()),
             reinterpret_cast<float*>(put(ub, xs).GetPhyAddr()),
             reinterpret_cast<uint32_t*>(put<uint32_t>(ub, counting).GetPhyAddr()), 1);
    Values sorted(xs.begin(), xs.begin() + 32);
    std::ranges::sort(sorted, std::greater());
    expect(records, 32, [&](size_t i) { return sorted[i]; }, 1, 2);
  });
}

TEST(RareCalls, TheCoreKnowsItself) {
  expect_clean(
      [] {
        uint32_t version = 0;
        GetArchVersion(version);
        EXPECT_EQ(version, 220);
        EXPECT_EQ(get_block_num(), 2);
        EXPECT_EQ(get_subblockdim(), GetTaskRation());
        EXPECT_EQ(get_subblockid(), 0);
        set_ffts_base_addr(64 + block_idx);
        const int64_t before = get_sys_cnt();
        Ub ub;
        Duplicate(ub.fresh(8), 0.0F, 8);
        EXPECT_GT(GetSystemCycle(), before);
        EXPECT_EQ(get_ffts_base_addr(), 64 + GetBlockIdx());
      },
      2);
}

TEST(RareCalls, EachWayToEndTheAtomicMode) {
  for (const Kernel& end : {Kernel([] { DisableDmaAtomic(); }), Kernel([] { InitSocState(); })}) {
    const Gm<float> out(8);
    expect_clean([&] {
      Ub ub;
      const auto ones = ub.filled(8);
      SetAtomicAdd<float>();
      DataCopy(out.at(), ones, 8);
      end();
      PipeBarrier<PIPE_ALL>();
      DataCopy(out.at(), ones, 8);
    });
    EXPECT_EQ(out.values(), std::vector(8, 1.0F));
  }
}

}  // namespace
}  // namespace jumar::test
