// What the vector unit refuses, and what it must leave alone.
#include "aicore/units/vector/model.h"

namespace jumar::vec::testing {
namespace {

/// Runs `body` on `x` and `y`, 2048 floats of 1 each, and on `fresh`, 64 that nothing wrote.
struct Tensors {
  LocalTensor<float> x, y, fresh;
  LocalTensor<uint32_t> offsets;  // 0, 4, 8, ...

  template <typename T>
  [[nodiscard]] LocalTensor<T> as() const {
    return x.ReinterpretCast<T>();
  }
};

std::string outcome(const std::function<void(const Tensors&)>& body,
                    const char* soc = "Ascend910B1", uint32_t ballast = 32) {
  return findings_of(
      [&] {
        TPipe pipe;
        TBuf<TPosition::VECCALC> buffers[5];
        const uint32_t sizes[] = {8192, 8192, 256, 256, ballast};
        for (int i = 0; i < 5; ++i) pipe.InitBuffer(buffers[i], sizes[i]);
        const Tensors t{buffers[0].Get<float>(), buffers[1].Get<float>(), buffers[2].Get<float>(),
                        buffers[3].Get<uint32_t>()};
        Duplicate(t.x, 1, 2048);
        Duplicate(t.y, 1, 2048);
        Arange(t.offsets.ReinterpretCast<int32_t>(), 0, 4, 64);
        body(t);
      },
      soc);
}

void expect_finding(const std::string& findings, const char* text, Loc loc = Loc::here()) {
  EXPECT_NE(findings.find(text), std::string::npos)
      << "line " << loc.line << " expects '" << text << "' in: " << findings;
}

#define ON(soc, text, ...) expect_finding(outcome([](const Tensors& t) { __VA_ARGS__; }, soc), text)
#define FINDS(text, ...) ON("Ascend910B1", text, __VA_ARGS__)
#define CLEAN(...) EXPECT_EQ(outcome([](const Tensors& t) { __VA_ARGS__; }), "")

using enum RoundMode;

TEST(Availability, TypesThatTheSocLacks) {
  FINDS("Add of bfloat16_t is not available on Ascend910B1",
        Add(t.as<bfloat16_t>(), t.as<bfloat16_t>(), t.as<bfloat16_t>(), 8));
  FINDS("Muls of int8_t", Muls(t.as<int8_t>(), t.as<int8_t>(), 2, 8));
  FINDS("Sub of int64_t", Sub(t.as<int64_t>(), t.as<int64_t>(), t.as<int64_t>(), 8));
  FINDS("Div of int32_t", Div(t.as<int32_t>(), t.as<int32_t>(), t.as<int32_t>(), 8));
  FINDS("And of int32_t", And(t.as<int32_t>(), t.as<int32_t>(), t.as<int32_t>(), 8));
  FINDS("Duplicate of uint8_t", Duplicate(t.as<uint8_t>(), 0, 32));
  FINDS("Gather of int8_t", Gather(t.as<int8_t>(), t.as<int8_t>(), t.offsets, 0, 8));
  FINDS("ReduceSum of int32_t", ReduceSum(t.as<int32_t>(), t.as<int32_t>(), t.as<int32_t>(), 8));
  FINDS("other than EQ", CompareScalar(t.y, t.as<int32_t>(), 0, CMPMODE::LT, 64));
  FINDS("Axpy from float to half", Axpy(t.as<half>(), t.y, 1, 8));
  ON("Ascend310P3", "Duplicate of bfloat16_t is not available on Ascend310P3",
     Duplicate(t.as<bfloat16_t>(), 0, 8));
}

TEST(Availability, InstructionsThatTheSocLacks) {
  FINDS("Scatter is not available on Ascend910B1", Scatter(t.x, t.y, t.offsets, 0, 8));
  ON("Ascend310P3", "ShiftLeft is not available", ShiftLeft(t.offsets, t.offsets, 1, 8));
  ON("Ascend310P3", "Sort32 is not available", Sort32(t.x, t.y, t.offsets, 1));
}

TEST(Availability, Conversions) {
  FINDS("Cast from int8_t to int32_t is not available",
        Cast(t.offsets.ReinterpretCast<int32_t>(), t.as<int8_t>(), CAST_NONE, 8));
  FINDS("has CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC",
        Cast(t.as<int32_t>(), t.y, CAST_NONE, 8));
  ON("Ascend310P3", "float to half with CAST_RINT is not available",
     Cast(t.as<half>(), t.y, CAST_RINT, 8));
}

TEST(Parameters, OutOfRange) {
  FINDS("bad-parameter: Abs is given 256 repeats", Abs(t.x, t.y, 8, 256, {1, 1, 0, 0}));
  FINDS("bad-parameter: Abs is given a count of -8", Abs(t.x, t.y, -8));
  FINDS("block stride of 0", Abs(t.x, t.y, 64, 1, {0, 1, 8, 8}));
  FINDS("a repeat stride of WholeReduceSum is -1", WholeReduceSum(t.x, t.y, 64, 2, -1, 1, 8));
  FINDS("has no rounding mode 9", Cast(t.as<half>(), t.y, static_cast<RoundMode>(9), 8));
  FINDS("the pattern 8", uint64_t kept; GatherMask(t.x, t.y, 8, false, 0, {1, 1, 8, 0}, kept));
  FINDS("validBit of 5", const uint16_t lengths[4] = {};
        MrgSort(t.x, {t.y, t.y, t.y, t.y}, {lengths, false, 5, 1}));
  FINDS("cannot stretch axis 0 from 2 to 4", const uint32_t to[] = {4}, from[] = {2};
        BroadCast<float, 1, 0>(t.x, t.y, to, from));
  FINDS("more padding", UnPad(t.x, t.y, {0, 9}, {2, 8}));
  FINDS("rows of 9 elements that start 8 apart", Sum(t.x, t.y, {2, 8, 9}));
  CLEAN(Abs(t.x, t.y, 8, 255, {1, 1, 1, 1}));
  CLEAN(Abs(t.x, t.y, 1000, 32, {}));
  CLEAN(Abs(t.x[1], t.fresh[99], 0); Abs(t.x[1], t.y, 0, 9, {}); Abs(t.x[1], t.y, 64, 0, {}));
}

TEST(Parameters, ACountFormResetsTheMask) {
  CLEAN(SetMaskCount(); SetVectorMask<float>(0, 3); Abs(t.x, t.x, 8);
        Adds<float, false>(t.x, t.x, 1, MASK_PLACEHOLDER, 1, {}); EXPECT_EQ(t.x.GetValue(63), 2);
        EXPECT_EQ(t.x.GetValue(64), 1));
}

TEST(Overlap, OnlyALaterRepeatsSourceMatters) {
  FINDS("an earlier repeat overwrites", Cast(t.x, t.as<half>(), CAST_NONE, 256));
  FINDS("an earlier repeat overwrites", Abs(t.x[8], t.x, 128));
  CLEAN(Add(t.x, t.y, t.x, 64, 10, {1, 1, 1, 0, 8, 0}); EXPECT_EQ(t.x.GetValue(63), 11));
  CLEAN(Arange(t.x, 0, 1, 200); Abs(t.x, t.x[8], 192); EXPECT_EQ(t.x.GetValue(130), 138));
  CLEAN(Arange(t.x, 0, 1, 64); Abs(t.x[8], t.x, 64); EXPECT_EQ(t.x.GetValue(71), 63));
}

TEST(Bounds, OffsetsAndMasks) {
  FINDS("ub-out-of-bounds", Gather(t.x, t.y, t.offsets, 8000, 64));
  FINDS("ub-out-of-bounds", t.offsets.SetValue(5, -4); Gather(t.x, t.y, t.offsets, 0, 64));
  FINDS("ub-out-of-bounds", t.offsets.SetValue(5, 1U << 31); t.offsets.SetValue(6, INT32_MAX - 3);
        Gather(t.x, t.y, t.offsets, 0, 64));
  FINDS("misaligned: Gather is given the offset 7 in lane 5", t.offsets.SetValue(5, 7);
        Gather(t.x, t.y, t.offsets, 0, 64));
  FINDS("misaligned", Gather(t.x, t.y[1], t.offsets, 0, 64));
  FINDS("ub-out-of-bounds", ReduceMax(t.x, t.y, t.fresh[56], 2048));
  FINDS("ub-out-of-bounds", const uint32_t to[] = {1U << 31, 1U << 31}, from[] = {1, 1};
        BroadCast<float, 2, 0>(t.x, t.y, to, from));
  CLEAN(ReduceSum(t.x[3], t.y, t.fresh[56], 2048));
  CLEAN(const uint64_t mask[] = {0x81, 0}; Abs(t.fresh[56], t.y, mask, 1, {}));
}

TEST(Bounds, SelectNeedsSpareMemory) {
  const auto select = [](const Tensors& t) {
    Select(t.x, t.offsets, t.y, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  };
  constexpr uint32_t kRest = 184 * 1024 - 2 * 8192 - 2 * 256;
  EXPECT_EQ(outcome(select, "Ascend910B1", kRest), "");
  expect_finding(outcome(select, "Ascend910B1", kRest + 32),
                 "ub-overflow: Select needs 8192 bytes");
  const test::OptionsGuard guard;
  ChangeOptions()->suppress = "ub-overflow";
  EXPECT_EQ(outcome(select, "Ascend910B1", kRest + 32), "");
}

TEST(Undefined, FollowsTheLanes) {
  FINDS("uninitialized-read", ReduceSum(t.x, t.fresh, t.y, 64));
  FINDS("uninitialized-read", Gather(t.x, t.y, t.fresh.ReinterpretCast<uint32_t>(), 0, 8));
  FINDS("uninitialized-read", Gather(t.x, t.fresh, t.offsets, 0, 8); t.x.GetValue(0));
  FINDS("uninitialized-read", Brcb(t.x, t.fresh, 1, {}); t.x.GetValue(9));
  CLEAN(Duplicate(t.fresh, 1, 10); Exp(t.x, t.fresh, 64); ReduceSum(t.x, t.x, t.y, 10);
        t.x.GetValue(0));
  CLEAN(t.fresh.SetValue(1, 5); Brcb(t.x, t.fresh, 1, {}); EXPECT_EQ(t.x.GetValue(9), 5));
  CLEAN(t.fresh.SetValue(1, 5); Brcb(t.x, t.fresh, 1, {0, 0}); EXPECT_EQ(t.x.GetValue(9), 5));
  CLEAN(Duplicate(t.fresh, 1, 7); Pad(t.x, t.fresh, {0, 1, 0}, {1, 8, 7});
        ReduceSum(t.x, t.x, t.y, 8));
}

}  // namespace
}  // namespace jumar::vec::testing
