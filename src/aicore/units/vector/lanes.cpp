// Plain loops, compiled and vectorised once for each of Highway's targets. No result depends on
// the target.
#include "aicore/units/vector/lanes.h"

#include <bit>
#include <cstring>

#include "aicore/units/vector/convert.h"
#include "aicore/units/vector/neon.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aicore/units/vector/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jumar::vec::HWY_NAMESPACE {
namespace {

// NOLINTBEGIN(bugprone-branch-clone): it does not look inside an OpenMP loop

// For each lane, sets `dst` to an expression of `x` and `y`, the lanes of `a` and `b`.
#define JUMAR_EACH_LANE(...)                                         \
  _Pragma("omp simd") for (size_t i = 0; i < count; ++i) {           \
    [[maybe_unused]] const auto x = a[i];                            \
    [[maybe_unused]] const auto y = b[i];                            \
    dst[i] = static_cast<std::decay_t<decltype(*dst)>>(__VA_ARGS__); \
  }                                                                  \
  break

template <typename T>
HWY_INLINE T relu(T x) {
  return x <= 0 ? 0 : x;
}

/// A NaN wins, and +0 is above -0.
HWY_INLINE float maximum(float x, float y) {
  const auto tie = std::bit_cast<float>(std::bit_cast<uint32_t>(x) & std::bit_cast<uint32_t>(y));
  return x > y ? x : y > x ? y : x == y ? tie : x + y;
}

HWY_INLINE float minimum(float x, float y) {
  const auto tie = std::bit_cast<float>(std::bit_cast<uint32_t>(x) | std::bit_cast<uint32_t>(y));
  return x < y ? x : y < x ? y : x == y ? tie : x + y;
}

template <typename T>
void integer_row(Op op, T* dst, const T* a, const T* b, size_t count) {
  constexpr uint32_t kBits = 8 * sizeof(T);
  const auto wrap = [](T x) HWY_ATTR { return static_cast<uint32_t>(x); };
  const auto shift_right = [](T x, uint32_t by)
                               HWY_ATTR { return by < kBits ? x >> by : x >> (kBits - 1) >> 1; };
  switch (op) {
    case Op::kAdd: JUMAR_EACH_LANE(wrap(x) + wrap(y));
    case Op::kSub: JUMAR_EACH_LANE(wrap(x) - wrap(y));
    case Op::kMul: JUMAR_EACH_LANE(wrap(x) * wrap(y));
    case Op::kMax: JUMAR_EACH_LANE(x > y ? x : y);
    case Op::kMin: JUMAR_EACH_LANE(x < y ? x : y);
    case Op::kAnd: JUMAR_EACH_LANE(x & y);
    case Op::kOr: JUMAR_EACH_LANE(x | y);
    case Op::kXor: JUMAR_EACH_LANE(x ^ y);
    case Op::kNot: JUMAR_EACH_LANE(~x);
    case Op::kRelu: JUMAR_EACH_LANE(relu(x));
    case Op::kAddRelu: JUMAR_EACH_LANE(relu(static_cast<T>(wrap(x) + wrap(y))));
    case Op::kSubRelu: JUMAR_EACH_LANE(relu(static_cast<T>(wrap(x) - wrap(y))));
    case Op::kShiftLeft: JUMAR_EACH_LANE(wrap(y) < kBits ? wrap(x) << wrap(y) : 0);
    case Op::kShiftRight: JUMAR_EACH_LANE(shift_right(x, wrap(y)));
    case Op::kShiftRightRounded:
      JUMAR_EACH_LANE(shift_right(x, wrap(y)) +
                      (std::is_signed_v<T> && y != 0 ? shift_right(x, wrap(y) - 1) & 1 : 0));
    default: HWY_ASSERT(false);
  }
}

template <typename T>
void integer_row(Op op, void* dst, const void* a, const void* b, size_t count) {
  integer_row(op, static_cast<T*>(dst), static_cast<const T*>(a), static_cast<const T*>(b), count);
}

/// From a byte of 0 or 1 for each lane. The product moves bit 0 of byte `i` to bit `56 + i`.
void pack_bits(uint8_t* flags, uint8_t* bits, size_t count) {
  std::memset(flags + count, 0, -count % 8);
  for (size_t i = 0; i < count; i += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, flags + i, sizeof eight);
    bits[i / 8] = static_cast<uint8_t>(eight * 0x0102040810204080 >> 56);
  }
}

template <typename T>
void select_row(T* dst, const uint8_t* flags, const T* a, const T* b, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    const T x = a[i];
    const T y = b[i];
    dst[i] = flags[i] != 0 ? x : y;
  }
}

template <typename T>
void fill_row(void* to, uint64_t value, size_t count) {
  auto* dst = static_cast<T*>(to);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) dst[i] = static_cast<T>(value);
}

}  // namespace

void float_op(Op op, float* dst, const float* a, const float* b, size_t count) {
  switch (op) {
    case Op::kAdd: JUMAR_EACH_LANE(x + y);
    case Op::kSub: JUMAR_EACH_LANE(x - y);
    case Op::kMul:
    case Op::kMulCast: JUMAR_EACH_LANE(x * y);
    case Op::kDiv: JUMAR_EACH_LANE(x / y);
    case Op::kMax: JUMAR_EACH_LANE(maximum(x, y));
    case Op::kMin: JUMAR_EACH_LANE(minimum(x, y));
    case Op::kAbs: JUMAR_EACH_LANE(__builtin_fabsf(x));
    case Op::kSqrt: JUMAR_EACH_LANE(__builtin_sqrtf(x));
    case Op::kRsqrt: JUMAR_EACH_LANE(1 / __builtin_sqrt(x));
    case Op::kReciprocal: JUMAR_EACH_LANE(1 / x);
    case Op::kRelu: JUMAR_EACH_LANE(relu(x));
    case Op::kLeakyRelu: JUMAR_EACH_LANE(x >= 0 ? x : x * y);
    case Op::kAddRelu:
    case Op::kAddReluCast: JUMAR_EACH_LANE(relu(x + y));
    case Op::kSubRelu:
    case Op::kSubReluCast: JUMAR_EACH_LANE(relu(x - y));
    case Op::kMulAddDst: JUMAR_EACH_LANE(x * y + dst[i]);
    case Op::kFusedMulAdd: JUMAR_EACH_LANE(x * dst[i] + y);
    case Op::kFusedMulAddRelu: JUMAR_EACH_LANE(relu(x * dst[i] + y));
    case Op::kSign: JUMAR_EACH_LANE(x > 0 ? 1.0F : x < 0 ? -1.0F : 0.0F);
    case Op::kFloor: JUMAR_EACH_LANE(__builtin_floorf(x));
    case Op::kCeil: JUMAR_EACH_LANE(__builtin_ceilf(x));
    case Op::kRound: JUMAR_EACH_LANE(__builtin_rintf(x));
    case Op::kTrunc: JUMAR_EACH_LANE(__builtin_truncf(x));
    case Op::kFrac: JUMAR_EACH_LANE(x - __builtin_truncf(x));
    default: HWY_ASSERT(false);
  }
}

bool half_op([[maybe_unused]] Op op, [[maybe_unused]] void* dst, [[maybe_unused]] const void* a,
             [[maybe_unused]] const void* b, [[maybe_unused]] size_t count) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  namespace hn = hwy::HWY_NAMESPACE;
  using Half = hwy::float16_t;
  const hn::ScalableTag<float> wide;
  const hn::Rebind<Half, decltype(wide)> narrow;
  const auto each = [&](auto formula) HWY_ATTR {
    for (size_t i = 0; i < count; i += Lanes(wide)) {
      const auto x = PromoteTo(wide, LoadU(narrow, static_cast<const Half*>(a) + i));
      const auto y = PromoteTo(wide, LoadU(narrow, static_cast<const Half*>(b) + i));
      StoreU(DemoteTo(narrow, formula(x, y)), narrow, static_cast<Half*>(dst) + i);
    }
    return true;
  };
  if (count % Lanes(wide) != 0) return false;
  if (op == Op::kAdd) return each([](auto x, auto y) HWY_ATTR { return x + y; });
  if (op == Op::kSub) return each([](auto x, auto y) HWY_ATTR { return x - y; });
  if (op == Op::kMul) return each([](auto x, auto y) HWY_ATTR { return x * y; });
  if (op == Op::kDiv) return each([](auto x, auto y) HWY_ATTR { return x / y; });
#endif
  return false;
}

void integer_op(Op op, Element type, void* dst, const void* a, const void* b, size_t count) {
  switch (type) {
    case Element::kInt16: return integer_row<int16_t>(op, dst, a, b, count);
    case Element::kUint16: return integer_row<uint16_t>(op, dst, a, b, count);
    case Element::kInt32: return integer_row<int32_t>(op, dst, a, b, count);
    default: return integer_row<uint32_t>(op, dst, a, b, count);
  }
}

void float_comparison(AscendC::CMPMODE mode, uint8_t* bits, const float* a, const float* b,
                      size_t count) {
  using enum AscendC::CMPMODE;
  uint8_t dst[kChunk];
  switch (mode) {
    case LT: JUMAR_EACH_LANE(x < y);
    case GT: JUMAR_EACH_LANE(x > y);
    case EQ: JUMAR_EACH_LANE(x == y);
    case LE: JUMAR_EACH_LANE(x <= y);
    case GE: JUMAR_EACH_LANE(x >= y);
    default: JUMAR_EACH_LANE((x < y) | (x > y));  // Unlike IEEE 754, a NaN is not unequal either.
  }
  pack_bits(dst, bits, count);
}

void word_comparison(uint8_t* bits, const uint32_t* a, const uint32_t* b, size_t count) {
  uint8_t flags[kChunk];
#pragma omp simd
  for (size_t i = 0; i < count; ++i) flags[i] = a[i] == b[i];
  pack_bits(flags, bits, count);
}

void selection(size_t size, void* dst, const uint8_t* bits, const void* a, const void* b,
               size_t count) {
  uint64_t spread[kChunk / 8];  // byte `i` of each keeps bit `i`
  for (size_t i = 0; i * 8 < count; ++i)
    spread[i] = bits[i] * uint64_t{0x0101010101010101} & 0x8040201008040201;
  const auto* flags = reinterpret_cast<const uint8_t*>(spread);
  if (size == 2) {
    select_row(static_cast<uint16_t*>(dst), flags, static_cast<const uint16_t*>(a),
               static_cast<const uint16_t*>(b), count);
  } else {
    select_row(static_cast<uint32_t*>(dst), flags, static_cast<const uint32_t*>(a),
               static_cast<const uint32_t*>(b), count);
  }
}

void filling(size_t size, void* dst, uint64_t value, size_t count) {
  switch (size) {
    case 1: return fill_row<uint8_t>(dst, value, count);
    case 2: return fill_row<uint16_t>(dst, value, count);
    case 4: return fill_row<uint32_t>(dst, value, count);
    default: return fill_row<uint64_t>(dst, value, count);
  }
}

#undef JUMAR_EACH_LANE
// NOLINTEND(bugprone-branch-clone)

}  // namespace jumar::vec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::vec {

HWY_EXPORT(float_op);
HWY_EXPORT(half_op);
HWY_EXPORT(integer_op);
HWY_EXPORT(float_comparison);
HWY_EXPORT(word_comparison);
HWY_EXPORT(selection);
HWY_EXPORT(filling);

void compute_floats(Op op, float* dst, const float* a, const float* b, size_t count) {
  HWY_DYNAMIC_DISPATCH(float_op)(op, dst, a, b, count);
}

bool compute_halves(Op op, void* dst, const void* a, const void* b, size_t count) {
  return HWY_DYNAMIC_DISPATCH(half_op)(op, dst, a, b, count);
}

void compute_integers(Op op, Element type, void* dst, const void* a, const void* b, size_t count) {
  HWY_DYNAMIC_DISPATCH(integer_op)(op, type, dst, a, b, count);
}

void compare_floats(AscendC::CMPMODE mode, uint8_t* bits, const float* a, const float* b,
                    size_t count) {
  HWY_DYNAMIC_DISPATCH(float_comparison)(mode, bits, a, b, count);
}

void compare_words(uint8_t* bits, const uint32_t* a, const uint32_t* b, size_t count) {
  HWY_DYNAMIC_DISPATCH(word_comparison)(bits, a, b, count);
}

void select_lanes(size_t size, void* dst, const uint8_t* bits, const void* a, const void* b,
                  size_t count) {
  HWY_DYNAMIC_DISPATCH(selection)(size, dst, bits, a, b, count);
}

void fill_lanes(size_t size, void* dst, uint64_t value, size_t count) {
  HWY_DYNAMIC_DISPATCH(filling)(size, dst, value, count);
}

}  // namespace jumar::vec
#endif
