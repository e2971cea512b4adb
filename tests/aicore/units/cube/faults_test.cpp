// The faults that the cube unit's own calls can have, and carrying on from them.
#include "aicore/units/cube/instructions.h"

namespace jumar::test {
namespace {

class CubeFaults : public testing::Test {
 protected:
  /// With a product of 20 x 32 x 24 loaded into L0A and L0B.
  void expect(std::string_view fault, const std::function<void(const Cube<>&)>& rest,
              JUMAR_CALLER) {
    const auto kernel = [&] {
      const Cube cube;
      cube.load_a(a_, 20, 24);
      cube.load_b(b_, 32, 24);
      order<HardEvent::MTE1_M>();
      rest(cube);
    };
    fault.empty() ? expect_clean(kernel, 1, loc) : expect_finding(fault, kernel, 1, loc);
  }

  const Gm<half> a_{4096}, b_{4096};
  const Gm<float> c_{4096};
  const MmadParams first_{20, 32, 24, 0, false, true}, further_{20, 32, 24, 0, false, false};
};

TEST_F(CubeFaults, Races) {
  expect("pipe-race", [&](const Cube<>& x) {
    Mmad(x.c, x.a2, x.b2, first_);
    FAULTY(Fixpipe(c_.at(), x.c, FixpipeParamsV220(32, 20, 32, 32, false)));
  });
  expect("pipe-race", [&](const Cube<>& x) {
    Mmad(x.c, x.a2, x.b2, first_);
    FAULTY(Mmad(x.c, x.a2, x.b2, further_));
  });
  expect("pipe-race", [&](const Cube<>& x) {
    Mmad(x.c, x.a2, x.b2, first_);
    FAULTY(LoadData(x.a2, x.a1, LoadData2DParams(0, 1, 0, 0, 0, false, 0)));
  });
  expect("pipe-race", [&](const Cube<>& x) { FAULTY(DataCopy(x.a1, a_.at(), 16)); });
  // Ten fractals keep pipe M busy for long enough.
  expect("", [&](const Cube<>& x) {
    Mmad(x.c, x.a2, x.b2, MmadParams(20, 80, 16, 0, false, true));
    Mmad(x.c, x.a2, x.b2, MmadParams(20, 80, 16, 0, false, false));
  });
}

TEST_F(CubeFaults, UndefinedData) {
  expect("uninitialized-read", [&](const Cube<>& x) { FAULTY(Mmad(x.c, x.a2, x.b2, further_)); });
  expect("uninitialized-read", [&](const Cube<>& x) {
    x.multiply(20, 32, 24);
    FAULTY(Fixpipe(c_.at(), x.c, FixpipeParamsV220(32, 21, 32, 32, false)));
  });
  // Rows that nothing wrote are multiplied, but not stored.
  expect("", [&](const Cube<>& x) {
    x.multiply(32, 32, 32);
    x.store(c_, 20, 32);
  });
  const Outcome padded = launch([&] {
    const Cube cube;
    cube.load_a(a_, 16, 10);
    cube.fetch(cube.b1, b_, 10, 16, 16);
    LoadData(cube.b2, cube.b1, LoadData2DParams(0, 1, 0, 0, 0, true, 0));
    cube.multiply(16, 16, 16);
    cube.store(c_, 16, 16);
  });
  EXPECT_EQ(padded.error, "");
  EXPECT_TRUE(
      mentions(padded.printed, "warning: uninitialized-read: Mmad multiplies zeros by padding"));
}

TEST_F(CubeFaults, Parameters) {
  expect("bad-parameter", [&](const Cube<>& x) {
    x.multiply(16, 32, 24);
    FAULTY(Fixpipe(c_.at(), x.c, FixpipeParamsV220(32, 16, 32, 32, false)));
  });
  expect("bad-parameter", [&](const Cube<>& x) {
    FAULTY(Fixpipe(a_.at(), x.c, FixpipeParamsV220(16, 16, 16, 16, false)));
  });
  expect("bad-parameter", [&](const Cube<>& x) { FAULTY(Mmad(x.c, x.b2, x.a2, first_)); });
  expect("bad-parameter", [&](const Cube<>& x) { FAULTY(DataCopy(x.a2, x.a1, 256)); });
  expect("bad-parameter", [&](const Cube<>& x) {
    FAULTY(DataCopy(x.a1[4096], a_.at(), Nd2NzParams(1, 32, 32, 0, 32, 16, 1, 0)));
  });
  expect("bad-parameter", [&](const Cube<>& /*x*/) {
    const Cube<float> wide;
    FAULTY(LoadData(wide.a2, wide.a1, LoadData2DParams(0, 1, 0, 0, 0, true, 0)));
  });
  expect("misaligned", [&](const Cube<>& x) { FAULTY(Mmad(x.c, x.a2[16], x.b2, first_)); });
  expect("l0-out-of-bounds", [&](const Cube<>& x) { FAULTY(Mmad(x.c[7680], x.a2, x.b2, first_)); });
  expect("l1-out-of-bounds", [&](const Cube<>& x) {
    FAULTY(LoadData(x.a2, x.a1, LoadData2DParams(1, 3, 1, 0, 0, false, dec)));
  });
}

TEST(CrossCoreFlags, CountToFifteen) {
  const auto kernel = [](int sets, int waits) {
    return [=] {
      KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1);
      const auto set = CrossCoreSetFlag<2, PIPE_FIX>;
      for (int i = 0; i < sets && g_coreType == AIC; ++i) FAULTY(set(1, aicore::Loc::here()));
      for (int i = 0; i < waits && g_coreType == AIV; ++i) CrossCoreWaitFlag(1);
    };
  };
  expect_clean(kernel(100, 85));
  expect_finding("deadlock", kernel(100, 84));
}

TEST(CarryingOn, RowsFromBeyondAnInputSpoilOnlyTheirOwnResults) {
  const Gm<half> a(5 * 16), b(16 * 16);
  const Gm<float> c(16 * 16);
  std::fill_n(a.data(), 5 * 16, 2);
  std::fill_n(b.data(), 16 * 16, 3);
  const OptionsGuard guard;
  ChangeOptions()->suppress = "gm-out-of-bounds";
  const auto storing = [&](uint32_t rows) {
    return [&, rows] {
      const Cube<> cube;
      cube.load_a(a, 16, 16), cube.load_b(b, 16, 16), cube.multiply(16, 16, 16);
      cube.store(c, rows, 16);
    };
  };
  expect_clean(storing(5));
  EXPECT_EQ(c[5 * 16 - 1], 2 * 3 * 16);
  EXPECT_TRUE(mentions(launch(storing(6)).error, "uninitialized-read"));
}

}  // namespace
}  // namespace jumar::test
