// What each lower-case intrinsic computes, against a plain loop. elementwise_test.cpp has the
// strides, which a family shares.
#include <span>

#include "aicore/units/library/numbers.h"

namespace jumar::test {
namespace {

constexpr size_t kLanes = 64;
const Values xs = numbers(kLanes, 1);
const Values ys = tabulate(kLanes, [](size_t i) { return i % 3 == 0 ? xs[i] : xs[63 - i] + 5; });
const Values sizes = numbers(kLanes, 2, 1, 9);
const Values integers = tabulate(kLanes, [](size_t i) { return xs[i] * 64; });

template <typename T>
T* at(const LocalTensor<T>& tensor) {
  return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

/// One repeat of `instruction(dst, x, y)`, where `dst` starts as `sizes`.
template <typename T, typename U = T, typename Instruction>
void check(const Values& first, const Values& second, size_t results, Instruction instruction,
           const Formula& wanted, JUMAR_CALLER) {
  expect_clean(
      [&] {
        Ub ub;
        const auto dst = put<T>(ub, sizes);
        set_vector_mask(0, sizeof(T) == 8 || sizeof(U) == 8 ? UINT32_MAX : UINT64_MAX);
        instruction(at(dst), at(put<U>(ub, first)), at(put<U>(ub, second)));
        expect(dst, results, wanted, 1, 1, loc);
      },
      1, loc);
}

#define UNARY 1, 1, 1, 8, 8
#define BINARY 1, 1, 1, 1, 8, 8, 8
#define CHECK(T, first, second, call, ...)                                                \
  check<T>(                                                                               \
      first, second, kLanes, [](T* dst, T* a, [[maybe_unused]] T* b) { call; },           \
      [](size_t i) -> double {                                                            \
        [[maybe_unused]] const double x = (first)[i], y = (second)[i], before = sizes[i]; \
        return __VA_ARGS__;                                                               \
      })

TEST(Intrinsics, Arithmetic) {
  CHECK(float, xs, ys, vabs(dst, a, UNARY), std::abs(x));
  CHECK(float, xs, ys, vrelu(dst, a, UNARY), std::max(x, 0.0));
  CHECK(float, sizes, ys, vln(dst, a, UNARY), std::log(x));
  CHECK(float, sizes, ys, vrec(dst, a, UNARY), 1 / x);
  CHECK(float, sizes, ys, vsqrt(dst, a, UNARY), std::sqrt(x));
  CHECK(float, sizes, ys, vrsqrt(dst, a, UNARY), 1 / std::sqrt(x));
  CHECK(float, xs, ys, vcopy(dst, a, UNARY), x);
  CHECK(float, xs, ys, vadd(dst, a, b, BINARY), x + y);
  CHECK(float, xs, ys, vmul(dst, a, b, BINARY), x* y);
  CHECK(float, xs, sizes, vdiv(dst, a, b, BINARY), x / y);
  CHECK(float, xs, ys, vmax(dst, a, b, BINARY), std::max(x, y));
  CHECK(float, xs, ys, vmin(dst, a, b, BINARY), std::min(x, y));
  CHECK(float, xs, ys, vaddrelu(dst, a, b, BINARY), std::max(x + y, 0.0));
  CHECK(float, ys, xs, vsubrelu(dst, a, b, BINARY), std::max(x - y, 0.0));
  CHECK(float, xs, ys, vmla(dst, a, b, BINARY), x* y + before);
  CHECK(float, xs, ys, vmadd(dst, a, b, BINARY), x* before + y);
  CHECK(float, xs, ys, vmaddrelu(dst, a, b, BINARY), std::max(x * before + y, 0.0));
  CHECK(float, xs, ys, vadds(dst, a, 3, UNARY), x + 3);
  CHECK(float, xs, ys, vmaxs(dst, a, 1, UNARY), std::max(x, 1.0));
  CHECK(float, xs, ys, vmins(dst, a, 1, UNARY), std::min(x, 1.0));
  CHECK(float, xs, ys, vaxpy(dst, a, 3, UNARY), 3 * x + before);
  CHECK(float, xs, ys, vlrelu(dst, a, 0.25, UNARY), x < 0 ? x / 4 : x);
}

// One repeat, in which the last source has a block stride of 0.
constexpr uint64_t kUnary = 0x0100'0808'0000'0001;
constexpr uint64_t kBinary = 0x0100'0808'0800'0101;

TEST(Intrinsics, TakeTheirFieldsPackedIntoAWord) {
  const Formula first_block = [](size_t i) { return xs[i % 8]; };
  check<float>(
      xs, ys, kLanes, [](auto* dst, auto* a, auto*) { vadds(dst, a, 0, kUnary); }, first_block);
  check<float>(
      xs, ys, kLanes, [](auto* dst, auto* a, auto*) { vabs(dst, a, kUnary); },
      [&](size_t i) { return std::abs(first_block(i)); });
  check<float>(
      ys, xs, kLanes, [](auto* dst, auto* a, auto* b) { vsub(dst, a, b, kBinary); },
      [&](size_t i) { return ys[i] - first_block(i); });
  // Two bursts of one block, three blocks apart in the source.
  check<float>(
      xs, ys, 16,
      [](auto* dst, auto* a, auto*) { copy_ubuf_to_ubuf(dst, a, 0x0000'0003'0001'0020); },
      [](size_t i) { return xs[i < 8 ? i : i + 24]; });
}

TEST(Intrinsics, Bits) {
  CHECK(int16_t, integers, ys, vnot(dst, a, UNARY), -x - 1);
  CHECK(int16_t, integers, sizes, vand(dst, a, b, BINARY), int(x) & int(y));
  CHECK(int16_t, integers, sizes, vor(dst, a, b, BINARY), int(x) | int(y));
  CHECK(int16_t, integers, ys, vshl(dst, a, 2, UNARY), x * 4);
  CHECK(int16_t, integers, ys, vshr(dst, a, 2, UNARY), std::floor(x / 4));
  CHECK(int16_t, integers, ys, vshr(dst, a, 2, UNARY, true), std::floor(x / 4 + 0.5));
}

template <typename Relation>
Formula bytes_of_bits(Relation holds) {
  return [=](size_t byte) {
    return sum_of(8, [&](size_t bit) { return holds(8 * byte + bit) ? 1 << bit : 0; });
  };
}

#define CHECK_COMPARISON(suffix, op)                                                       \
  check<uint8_t, float>(                                                                   \
      xs, ys, 8, [](auto* dst, auto* a, auto* b) { vcmpv_##suffix(dst, a, b, BINARY); },   \
      bytes_of_bits([](size_t i) { return xs[i] op ys[i]; }));                             \
  check<uint8_t, float>(                                                                   \
      xs, ys, 8, [](auto* dst, auto* a, auto*) { vcmpvs_##suffix(dst, a, xs[5], UNARY); }, \
      bytes_of_bits([](size_t i) { return xs[i] op xs[5]; }));                             \
  check<uint8_t, float>(                                                                   \
      xs, ys, 8,                                                                           \
      [](auto* dst, auto* a, auto* b) { vcmp_##suffix(a, b, BINARY), get_cmpmask(dst); },  \
      bytes_of_bits([](size_t i) { return xs[i] op ys[i]; }))

TEST(Intrinsics, Comparisons) {
  CHECK_COMPARISON(lt, <);
  CHECK_COMPARISON(le, <=);
  CHECK_COMPARISON(gt, >);
  CHECK_COMPARISON(ge, >=);
  CHECK_COMPARISON(eq, ==);
  CHECK_COMPARISON(ne, !=);
}

#define CHECK_REDUCTION(name, group, ...)                                                    \
  check<float>(                                                                              \
      xs, ys, kLanes / (group), [](auto* dst, auto* a, auto*) { name(dst, a, 1, 1, 1, 8); }, \
      [](size_t i) {                                                                         \
        const std::span lanes(&xs[i * (group)], group);                                      \
        return __VA_ARGS__;                                                                  \
      })

TEST(Intrinsics, Reductions) {
  CHECK_REDUCTION(vcpadd, 2, lanes[0] + lanes[1]);
  CHECK_REDUCTION(vcgmax, 8, std::ranges::max(lanes));
  CHECK_REDUCTION(vcgmin, 8, std::ranges::min(lanes));
  CHECK_REDUCTION(vcmin, 64, std::ranges::min(lanes));
  CHECK_REDUCTION(vcadd, 64, sum_of(64, [&](size_t lane) { return lanes[lane]; }));
}

#define CHECK_CONVERSION(name, From, To, inputs, round)                           \
  check<To, From>(                                                                \
      inputs, inputs, 32, [](auto* dst, auto* a, auto*) { name(dst, a, UNARY); }, \
      [&](size_t i) { return round((inputs)[i]); })
#define CHECK_ROUNDINGS(name, From, To)                      \
  CHECK_CONVERSION(name##r, From, To, quarters, std::rint);  \
  CHECK_CONVERSION(name##a, From, To, quarters, std::round); \
  CHECK_CONVERSION(name##f, From, To, quarters, std::floor); \
  CHECK_CONVERSION(name##c, From, To, quarters, std::ceil);  \
  CHECK_CONVERSION(name##z, From, To, quarters, std::trunc)

TEST(Intrinsics, ConversionsRoundAsTheirLastLetterSays) {
  const Values quarters = tabulate(kLanes, [](size_t i) { return static_cast<double>(i) / 4 - 4; });
  CHECK_ROUNDINGS(vconv_f322f32, float, float);
  CHECK_ROUNDINGS(vconv_f322s32, float, int32_t);
  CHECK_ROUNDINGS(vconv_f162s8, half, int8_t);
  CHECK_ROUNDINGS(vconv_bf162s32, bfloat16_t, int32_t);
  CHECK_CONVERSION(vconv_f162f32, half, float, quarters, +);
  CHECK_CONVERSION(vconv_bf162f32, bfloat16_t, float, quarters, +);
  CHECK_CONVERSION(vconv_s162f32, int16_t, float, integers, +);
  CHECK_CONVERSION(vconv_s322s64, int32_t, int64_t, integers, +);
  CHECK_CONVERSION(vconv_s642s32, int64_t, int32_t, integers, +);
}

TEST(Intrinsics, CopiesPadAndAddAtomically) {
  const Gm<int16_t> in(16), out(32);
  for (int16_t i = 0; i < 16; ++i) in[i] = out[i] = i;
  expect_clean([&] {
    Ub ub;
    int16_t* local = at(ub.fresh<int16_t>(32));
    set_mov_pad_val(100);
    copy_gm_to_ubuf(local, in.data(), 0, 1, 1, 0, 0);
    copy_gm_to_ubuf_align_b16(local + 16, &in[3], 0, 1, 4, 1, 1, 0, 0);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_gm_align_b16(&out[16], local + 16, 0, 1, 8, 0, 0, 0, 0);
    set_atomic_s16(), set_atomic_add();
    copy_ubuf_to_gm(out.data(), local, 0, 1, 1, 0, 0);
    set_atomic_none();
  });
  EXPECT_EQ(std::vector(&out[14], &out[21]), (std::vector<int16_t>{28, 30, 100, 3, 4, 100, 0}));
}

}  // namespace
}  // namespace jumar::test
