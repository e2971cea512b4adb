// The cube unit's own calls against plain loops.
#include <bit>

#include "aicore/units/cube/instructions.h"

namespace jumar::test {
namespace {

template <typename T>
void expect_product(uint32_t m, uint32_t n, uint32_t k) {
  const Gm<T> a(m * k), b(n * k);
  const Gm<Sum<T>> c(m * n);
  put(a, 0, m, k);
  put(b, 1, k, n, true);
  expect_clean([&] {
    const Cube<T> cube;
    cube.load_a(a, m, k);
    cube.load_b(b, n, k);
    cube.multiply(m, n, k);
    cube.store(c, m, n);
  });
  expect_matrix(m, n, rows_in(c, n), product_over(k));
}

TEST(Mmad, MultipliesEveryTypeWithTails) {
  expect_product<half>(35, 21, 50);
  expect_product<bfloat16_t>(16, 48, 17);
  expect_product<float>(20, 33, 27);
  expect_product<int8_t>(33, 18, 70);
  expect_product<int4b_t>(17, 40, 130);
}

/// B is stored k x n, so its squares are transposed on their way.
template <typename T>
void expect_transposed_load() {
  constexpr uint32_t kC0 = Cube<T>::kC0, kSide = std::max(kC0, 16U),
                     kParts = kSide * kSide / (16 * kC0);
  constexpr uint32_t m = 16, n = 2 * kSide, k = 2 * kSide;
  const Gm<T> a(m * k), b(k * n);
  const Gm<Sum<T>> c(m * n);
  put(a, 0, m, k);
  put(b, 1, k, n);
  expect_clean([&] {
    const Cube<T> cube;
    cube.load_a(a, m, k);
    // A float's square is two fractals side by side, so each band of 16 rows is a matrix of its
    // own.
    const bool wide = kC0 < 16;
    if (wide) {
      DataCopy(cube.b1, b.at(), Nd2NzParams(2, 16, n, 16 * n, n, 16, 1, 16 * n));
      order<HardEvent::MTE2_MTE1>();
    } else {
      cube.fetch(cube.b1, b, k, n, k);
    }
    for (uint32_t i = 0; i < 2; ++i) {
      LoadDataWithTranspose(cube.b2[i * kSide * n], cube.b1,
                            wide ? LoadData2dTransposeParams(2 * i, 2, 1, 0, 1)
                                 : LoadData2dTransposeParams(i, 2, 2, kParts - 1, 0));
    }
    cube.multiply(m, n, k);
    cube.store(c, m, n);
  });
  expect_matrix(m, n, rows_in(c, n), product_over(k));
}

TEST(LoadData, TransposesSquaresOfEveryType) {
  expect_transposed_load<half>();
  expect_transposed_load<float>();
  expect_transposed_load<int8_t>();
  expect_transposed_load<int4b_t>();
}

TEST(LoadData, UnfoldsAnImageForAConvolution) {
  constexpr int kH = 6, kW = 7, kChannels = 32, kRows = 3 * 7, kDepth = 9 * kChannels, kOut = 16;
  const Gm<half> image(kH * kW * kChannels), weights(kOut * kDepth);
  const Gm<float> out(kRows * kOut);
  put(image, 0, kH * kW, kChannels);
  put(weights, 1, kDepth, kOut, true);
  expect_clean([&] {
    const Cube cube;
    cube.fetch(cube.a1, image, kH * kW, kChannels, kH * kW);
    const uint8_t pads[] = {1, 1, 1, 0};
    LoadData(cube.a2, cube.a1,
             LoadData3DParamsV2<half>(pads, kH, kW, kChannels, kDepth, kRows, 0, 0, 1, 2, 3, 3, 1,
                                      1, false, false, half(2)));
    cube.load_b(weights, kOut, kDepth);
    cube.multiply(kRows, kOut, kDepth);
    cube.store(out, kRows, kOut);
  });
  expect_matrix(kRows, kOut, rows_in(out, kOut), [](uint32_t row, uint32_t j) {
    int sum = 0;
    for (int channel = 0; channel < kChannels; ++channel) {
      for (int tap = 0; tap < 9; ++tap) {
        const int y = static_cast<int>(row) / kW * 2 + tap / 3 - 1;
        const int x = static_cast<int>(row) % kW + tap % 3 - 1;
        const bool inside = y >= 0 && y < kH && x >= 0 && x < kW;
        sum += (inside ? small(0, y * kW + x, channel) : 2) *
               small(1, (channel / 16 * 9 + tap) * 16 + channel % 16, j);
      }
    }
    return static_cast<float>(sum);
  });
}

TEST(LoadData, TakesBothOperandsTransposedThroughAOneByOneFilter) {
  constexpr uint32_t m = 24, n = 32, k = 40;
  const Gm<float> a(k * m), b(k * n), c(m * n);
  put(a, 0, m, k, true);
  put(b, 1, k, n);
  expect_clean([&] {
    const Cube<float> cube;
    cube.fetch(cube.a1, a, k, m, k);
    cube.fetch(cube.b1, b, k, n, k);
    LoadData3DParamsV2<float> params;
    params.l1H = 1, params.l1W = params.mExtension = k;
    params.channelSize = params.kExtension = n;
    LoadData(cube.b2, cube.b1, params);
    params.channelSize = params.kExtension = m;
    params.enTranspose = true;
    LoadData(cube.a2, cube.a1, params);
    order<HardEvent::MTE1_M>();
    MmadParams product(m, n, k, 3, false, true);
    product.kDirectionAlign = true;
    Mmad(cube.c, cube.a2, cube.b2, product);
    Fixpipe(c.at(), cube.c, FixpipeParamsV220(n, m, up(m), n, false, NoQuant, 0, 1, 0, 0, 3));
  });
  expect_matrix(m, n, rows_in(c, n), product_over(k));
}

TEST(Mmad, TakesOneRowAsAVectorAndStartsFromTheBias) {
  constexpr uint32_t n = 32, k = 256;
  const Gm<half> a(k), b(n * k), bias(n);
  const Gm<float> c(n);
  put(a, 0, 1, k);
  put(b, 1, k, n, true);
  put(bias, 2, 1, n);
  expect_clean([&] {
    const Cube cube;
    const LocalTensor<half> bias1(C1, 65536, n);
    const LocalTensor<float> table(C2, 0, n);
    DataCopy(bias1, bias.at(), n);
    LoadData(cube.a2, a.at(), LoadData2DParams(0, 1, 0, 0, 0, false, 0));
    cube.load_b(b, n, k);
    DataCopy(table, bias1, {1, 1, 0, 0});
    order<HardEvent::MTE1_M>();
    Mmad(cube.c, cube.a2, cube.b2, table, MmadParams(1, n, k, 0, false, false));
    PipeBarrier<PIPE_M>();
    Mmad(cube.c, cube.a2, cube.b2, MmadParams(1, n, k, 0, false, false));
    order<HardEvent::M_FIX>();
    cube.store(c, 1, n);
  });
  expect_matrix(1, n, rows_in(c, n),
                [](uint32_t i, uint32_t j) { return 2 * dot(i, j, k) + small(2, 0, j); });
}

TEST(Mmad, TakesABiasThatIsCopiedByItsCount) {
  constexpr uint32_t n = 32, k = 256;
  const Gm<half> a(k), b(n * k);
  const Gm<float> bias(n), c(n);
  put(a, 0, 1, k);
  put(b, 1, k, n, true);
  put(bias, 2, 1, n);
  expect_clean([&] {
    const Cube cube;
    const LocalTensor<float> bias1(C1, 65536, n), table(C2, 0, n);
    DataCopy(bias1, bias.at(), n);
    LoadData(cube.a2, a.at(), LoadData2DParams(0, 1, 0, 0, 0, false, 0));
    cube.load_b(b, n, k);
    DataCopy(table, bias1, n);
    order<HardEvent::MTE1_M>();
    Mmad(cube.c, cube.a2, cube.b2, table, MmadParams(1, n, k, 0, false, false));
    order<HardEvent::M_FIX>();
    cube.store(c, 1, n);
  });
  expect_matrix(1, n, rows_in(c, n),
                [](uint32_t i, uint32_t j) { return dot(i, j, k) + small(2, 0, j); });
}

TEST(Mmad, RoundsFloatsInHf32Mode) {
  const Gm<float> a(16 * 8), b(16 * 8), c(2);
  a[0] = 1 + 0x1p-12F + 0x1p-20F;
  b[0] = 1;
  for (const bool on : {false, true}) {
    expect_clean([&] {
      const Cube<float> cube;
      SetHF32Mode(on);
      cube.load_a(a, 16, 8);
      cube.load_b(b, 16, 8);
      cube.multiply(16, 16, 8);
      Fixpipe(c.at(), cube.c, FixpipeParamsV220(1, 1, 16, 1, false));
    });
    EXPECT_EQ(c[0], on ? 1 + 0x1p-11F : a[0]);
  }
}

TEST(Fixpipe, ScalesClampsAndLaysOut) {
  constexpr uint32_t m = 20, n = 32, k = 64;
  const Gm<int8_t> a(m * k), b(n * k), bytes(m * n);
  const Gm<uint64_t> scales(n);
  const Gm<half> halves(m * n);
  const Gm<int32_t> fractals(2 * 24 * 16), doubled(m * n);
  put(a, 0, m, k);
  put(b, 1, k, n, true);
  // The low 13 bits of a scale are ignored.
  for (uint32_t j = 0; j < n; ++j)
    scales[j] = std::bit_cast<uint32_t>(0.25F * static_cast<float>(j)) | 0x1fff;
  expect_clean([&] {
    const Cube<int8_t> cube;
    const LocalTensor<uint64_t> in_l1(C1, 65536, n), table(C2PIPE2GM, 0, n);
    DataCopy(in_l1, scales.at(), n);
    cube.load_a(a, m, k);
    cube.load_b(b, n, k);
    cube.multiply(m, n, k);
    DataCopy(table, in_l1, {1, n * 8 / 128, 0, 0});
    PipeBarrier<PIPE_FIX>();
    SetFixPipeConfig(table);
    SetFixpipeNz2ndFlag(1, 0, 0);
    DataCopy(halves.at(), cube.c, DataCopyCO12DstParams(n, m, n, up(m), VDEQF16, 1, false, true));
    const uint64_t three_minus_five =
        std::bit_cast<uint32_t>(3.0F) | uint64_t{512 - 5} << 37 | uint64_t{1} << 46;
    Fixpipe(bytes.at(), cube.c,
            FixpipeParamsV220(n, m, up(m), n, false, REQ8, three_minus_five, 1, 0, 0, 0));
    Fixpipe<int32_t, int32_t, CFG_NZ>(fractals.at(), cube.c,
                                      FixpipeParamsV220(n, m, up(m), 24 * 2, false));
    SetAtomicAdd<int32_t>();
    cube.store(doubled, m, n);
    cube.store(doubled, m, n);
    SetAtomicNone();
  });
  expect_matrix(m, n, rows_in(halves, n), [](uint32_t i, uint32_t j) {
    return static_cast<float>(half(0.25F * static_cast<float>(std::max(dot(i, j, k), 0) * j)));
  });
  expect_matrix(m, n, rows_in(bytes, n),
                [](uint32_t i, uint32_t j) { return std::clamp(3 * dot(i, j, k) - 5, -128, 127); });
  expect_matrix(
      m, n, [&](uint32_t i, uint32_t j) { return fractals[(j / 16 * 24 + i) * 16 + j % 16]; },
      product_over(k));
  expect_matrix(m, n, rows_in(doubled, n), [](uint32_t i, uint32_t j) { return 2 * dot(i, j, k); });
}

TEST(Fixpipe, TakesItsOlderParameters) {
  constexpr uint32_t m = 20, n = 24, k = 16;
  const Gm<half> a(m * k), b(n * k), fractals(2 * up(m) * 16);
  const Gm<float> c(m * n);
  put(a, 0, m, k);
  put(b, 1, k, n, true);
  expect_clean([&] {
    const Cube<> cube;
    cube.load_a(a, m, k);
    cube.load_b(b, n, k);
    cube.multiply(m, n, k);
    FixpipeParams<float> params(2, 2 * m, 2 * (up(m) - m), n);
    params.nz2ndParams = {true, 1, 0, 0, n};
    Fixpipe(c.at(), cube.c, params);
    params = {1, 2 * m, 2 * (up(m) - m), up(m) - m};
    params.quantParams = {F322F16};
    Fixpipe(fractals.at(), cube.c, params);
  });
  expect_matrix(m, n, rows_in(c, n), product_over(k));
  expect_matrix(m, 16, rows_in(fractals, 16), product_over(k));
}

TEST(Intrinsics, UnfoldAPaddedImageAndMultiplyNibbles) {
  const Gm<half> image(14 * 16), weights(16 * 16);
  const Gm<int4b_t> a(16 * 64), b(16 * 64);
  const Gm<float> sums(16 * 16);
  const Gm<int32_t> counts(16 * 16);
  put(image, 0, 14, 16);
  put(weights, 1, 16, 16, true);
  put(a, 0, 16, 64);
  put(b, 1, 64, 16, true);
  expect_clean([&] {
    const Cube<> cube;
    cube.fetch(cube.a1, image, 14, 16, 16);
    cube.load_b(weights, 16, 16);
    set_fmatrix(14 | 1 << 16 | uint64_t{2} << 40);  // one row, with two more pixels on the right
    set_padding(half(0.5F));
    img2colv2_cbuf_to_ca(static_cast<half*>(nullptr), static_cast<half*>(nullptr), 16, 16, 0, 0, 1,
                         1, 1, 1, 1, 1, false, false, false, false, 16);
    cube.multiply(16, 16, 16);
    cube.store(sums, 16, 16);
    PipeBarrier<PIPE_ALL>();

    const Cube<int4b_t> nibbles;
    nibbles.fetch(nibbles.a1, a, 16, 64, 16);
    nibbles.fetch(nibbles.a1[nibbles.kFractal], b, 16, 64, 16);
    void* const start = nullptr;
    load_cbuf_to_ca_s4(start, start, 0, 1, 1, 0, 0, false, inc);
    load_cbuf_to_cb_s4(start, start, 1, 1, 1, 0, 0, false, inc);
    order<HardEvent::MTE1_M>();
    mad_s4(static_cast<int32_t*>(start), start, start, 16, 64, 16, 0, false, false, true);
    order<HardEvent::M_FIX>();
    nibbles.store(counts, 16, 16);
  });
  expect_matrix(16, 16, rows_in(sums, 16), [](uint32_t i, uint32_t j) {
    float padding = 0;
    for (uint32_t l = 0; l < 16; ++l) padding += 0.5F * static_cast<float>(small(1, l, j));
    return i < 14 ? static_cast<float>(dot(i, j, 16)) : padding;
  });
  expect_matrix(16, 16, rows_in(counts, 16), product_over(64));
}

TEST(Intrinsics, WorkOnBareAddressesAndFeedAResultBackThroughL1) {
  const Gm<half> a(256), b(256);
  const Gm<float> c(256);
  put(a, 0, 16, 16);
  put(b, 1, 16, 16);
  expect_clean([&] {
    half* l1 = nullptr;
    half* l0 = nullptr;
    float* sums = nullptr;
    auto* second = reinterpret_cast<half*>(512);
    copy_gm_to_cbuf_multi_nd2nz_b16(l1, a.data(), 0, 1, 16, 16, 0, 16, 16, 1, 0);
    copy_gm_to_cbuf(second, b.data(), 0, 1, 16, 0, 0);
    order<HardEvent::MTE2_MTE1>();
    load_cbuf_to_ca(l0, l1, 0, 1, 0, 0, 0, false, inc);
    load_cbuf_to_cb(l0, l1, 1, 1, 0, 0, 0, true, inc);
    order<HardEvent::MTE1_M>();
    mad(sums, l0, l0, 16, 16, 16, 3, false, false, true);
    copy_matrix_cc_to_cbuf(l1, sums, 0, 16, 16, 16, 16, 3, F322F16, 0, false, false);
    order<HardEvent::FIX_MTE1>();
    load_cbuf_to_ca(l0, l1, 0, 1, 0, 0, 0, false, inc);
    create_cb_matrix(l0, 1 | 1 << 16, half(1));
    order<HardEvent::MTE1_M>();
    mad(sums, l0, l0, 16, 16, 16, 3, false, false, true);
    set_nd_para(1);
    copy_matrix_cc_to_gm(c.data(), sums, 0, 16, 16, 16, 16, 3, NoQuant, 0, false, true);
  });
  expect_matrix(16, 16, rows_in(c, 16), [](uint32_t i, uint32_t /*j*/) {
    int sum = 0;
    for (uint32_t l = 0; l < 16; ++l) sum += dot(i, l, 16);
    return sum;
  });
}

}  // namespace
}  // namespace jumar::test
