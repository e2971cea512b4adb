// Carrying on from findings, as a device would.
#include <gtest/gtest-spi.h>

#include <numeric>

#include "aicore/kernels.h"
#include "report/capture.h"

namespace jumar::test {
namespace {

using report::Fault;
using Faults = std::vector<Fault>;

/// Runs a kernel under --keep-going, whose errors each fail the running test.
Faults keep_going(const Kernel& kernel, bool succeeds = true) {
  const OptionsGuard guard;
  ChangeOptions()->keep_going = true;
  const report::Capture capture;
  testing::TestPartResultArray failures;
  Outcome outcome;
  {
    const testing::ScopedFakeTestPartResultReporter intercept(&failures);
    outcome = launch(kernel, 2);
  }
  EXPECT_EQ(outcome.error.empty(), succeeds) << outcome.error;
  Faults faults;
  for (const report::Finding& finding : capture.so_far().findings) {
    faults.push_back(finding.fault);
    EXPECT_TRUE(finding.test.starts_with("KeepGoing.")) << finding.test;
  }
  EXPECT_EQ(failures.size(), std::ssize(faults));
  return faults;
}

Kernel on_one_core(const Kernel& kernel) {
  return [=] { GetBlockIdx() == 0 ? kernel() : void(); };
}

TEST(KeepGoing, AReadPastTheEndGivesWhatIsInsideAndUndefinedDataBeyond) {
  const Gm<float> x(64), y(64);
  std::iota(x.data(), x.data() + 64, 0.0F);
  const auto copy = [&](int64_t from, uint32_t skipped, uint32_t used) {
    return keep_going(on_one_core([&] {
      Ub ub;
      const auto tile = ub.fresh(64);
      DataCopy(tile, x.at(from), 64);
      PipeBarrier<PIPE_ALL>();
      DataCopy(y.at(), tile[skipped], used);
    }));
  };
  EXPECT_EQ(copy(32, 0, 32), Faults{Fault::kGmOutOfBounds});
  EXPECT_EQ(y[31], 63);
  EXPECT_EQ(copy(-8, 8, 56), Faults{Fault::kGmOutOfBounds});
  EXPECT_EQ(y[55], 55);
  EXPECT_EQ(copy(32, 0, 64), (Faults{Fault::kGmOutOfBounds, Fault::kUninitializedRead}));
}

TEST(KeepGoing, AStrayWriteReachesOnlyItsOwnAllocation) {
  const Gm<float> y(60), neighbour(64);
  const int64_t distance = neighbour.data() - y.data();
  const Faults faults = keep_going(on_one_core([&] {
    Ub ub;
    const auto ones = ub.filled(64);
    DataCopy(y.at(), ones, 64);
    PipeBarrier<PIPE_ALL>();
    SetAtomicAdd<float>();
    DataCopy(y.at(40), ones, DataCopyParams{3, 1, 0, 1});
    SetAtomicNone();
    DataCopy(y.at(distance), ones, 64);
    y.at().SetValue(distance, 5);
    y.at().GetValue(uint64_t{1} << 40);
  }));
  EXPECT_EQ(faults, Faults(5, Fault::kGmOutOfBounds));
  std::vector<float> expected(60, 1);
  for (const int i : {40, 41, 42, 43, 44, 45, 46, 47, 56, 57, 58, 59}) expected[i] = 2;
  EXPECT_EQ(y.values(), expected);
  EXPECT_EQ(neighbour.values(), std::vector<float>(64));
}

TEST(KeepGoing, ThePaddingOfAnAllocationKeepsWhatIsWrittenThere) {
  const Gm<float> workspace(64, runtime::MemoryKind::device), y(8);
  const Faults faults = keep_going(on_one_core([&] {
    Ub ub;
    const auto tile = ub.fresh(8);
    DataCopy(workspace.at(96), ub.filled(8, 7.0F), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(tile, workspace.at(96), 8);
    PipeBarrier<PIPE_ALL>();
    DataCopy(y.at(), tile, 8);
    PipeBarrier<PIPE_ALL>();
    workspace.at().SetValue(110, workspace.at().GetValue(96) + 1);
    y.at().SetValue(0, workspace.at().GetValue(110));
  }));
  EXPECT_EQ(faults, Faults(4, Fault::kGmOutOfBounds));
  EXPECT_EQ(y.values(), (std::vector<float>{8, 7, 7, 7, 7, 7, 7, 7}));
}

TEST(KeepGoing, AFlagThatIsSetTwiceServesTwoWaits) {
  const auto waiting = [](int waits) {
    return [waits] {
      for (int set = 0; set < 2; ++set) SetFlag<HardEvent::MTE2_V>(0);
      for (int wait = 0; wait < waits; ++wait) WaitFlag<HardEvent::MTE2_V>(0);
    };
  };
  EXPECT_EQ(keep_going(waiting(1)), Faults{Fault::kDeadlock});
  EXPECT_EQ(keep_going(waiting(2)), Faults{Fault::kDeadlock});
  EXPECT_EQ(keep_going(waiting(3), false), Faults(2, Fault::kDeadlock));
}

TEST(KeepGoing, ATensorThatIsFreedToAnotherQueueReturnsToItsOwn) {
  const Faults faults = keep_going([] {
    TPipe pipe;
    InQue own, other;
    pipe.InitBuffer(own, 1, 32);
    pipe.InitBuffer(other, 1, 32);
    for (int round = 0; round < 2; ++round) {
      auto tensor = own.AllocTensor<float>();
      other.FreeTensor(tensor);
    }
  });
  EXPECT_EQ(faults, Faults{Fault::kQueueMisuse});
}

TEST(KeepGoing, ABufferThatOverflowsUbServesAsFarAsItExists) {
  const auto fill = [](int32_t count, bool succeeds) {
    const Kernel kernel = [=] {
      Ub ub;
      const auto tile = ub.fresh(1 << 20);
      ub.fresh(64);
      Duplicate(tile, 2.0F, count);
      EXPECT_EQ(tile.GetValue(count - 1), 2);
    };
    return keep_going(on_one_core(kernel), succeeds);
  };
  EXPECT_EQ(fill(64, true), Faults{Fault::kUbOverflow});
  EXPECT_EQ(fill(1 << 20, false), (Faults{Fault::kUbOverflow, Fault::kUbOutOfBounds}));
}

TEST(KeepGoing, AndTakesOtherIntegersFor16BitLanes) {
  const Faults faults = keep_going([] {
    Ub ub;
    const auto a = ub.filled<uint8_t>(32, 6), b = ub.filled<uint8_t>(32, 3);
    And(a, a, b, 4);
    EXPECT_EQ(a.GetValue(7), 2);
    EXPECT_EQ(a.GetValue(8), 6);
  });
  EXPECT_EQ(faults, Faults{Fault::kUnsupported});
}

TEST(KeepGoing, ALaunchWithNoResultStillFails) {
  const Faults faults = keep_going(
      [] {
        Ub ub;
        const auto tile = ub.fresh(64);
        Duplicate(tile[1], 0.0F, 8);
        Trap();
      },
      false);
  EXPECT_EQ(faults, (Faults{Fault::kMisaligned, Fault::kAssertion}));
}

TEST(Werror, FailsALaunchThatHasAWarning) {
  const OptionsGuard guard;
  const Gm<float> x(60, runtime::MemoryKind::device);
  const Kernel overread = [&] { FAULTY(DataCopy(Ub().fresh(64), x.at(), 64)); };
  EXPECT_TRUE(mentions(launch(overread).printed, "warning: gm-out-of-bounds"));
  ChangeOptions()->werror = true;
  expect_finding("gm-out-of-bounds", overread);
  ChangeOptions()->suppress = "gm-out-of-bounds";
  expect_clean(overread);
}

}  // namespace
}  // namespace jumar::test
