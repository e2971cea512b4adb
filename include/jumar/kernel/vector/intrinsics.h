// The lower-case intrinsics that Ascend C is built on. They take raw pointers into the unified
// buffer, and their lanes from the mask register. Strides count blocks: `db` and `sb` within a
// repeat, `dr` and `sr` between repeats, for the destination and the sources.
#pragma once

#include "jumar/kernel/vector/arithmetic.h"

namespace jumar::vec {

template <typename T>
Arg raw(const T* pointer, Loc loc, int32_t block_stride = 1, int32_t repeat_stride = 8,
        Widths widths = {}) {
  return {Arg::Kind::kTensor,
          aicore::element_of<T>(),
          aicore::ub_view(pointer, loc),
          block_stride,
          repeat_stride,
          0,
          widths};
}

/// Pointers to int4 have no type.
inline Arg raw(const void* pointer, Loc loc, int32_t block_stride = 1, int32_t repeat_stride = 8) {
  return raw(static_cast<const aicore::Int4*>(pointer), loc, block_stride, repeat_stride);
}

}  // namespace jumar::vec

inline void set_vector_mask(uint64_t high, uint64_t low) { jumar::vec::set_mask(low, high); }
inline void set_mask_count() { jumar::vec::set_counter_mode(true); }
inline void set_mask_norm() { jumar::vec::set_counter_mode(false); }
inline void set_deqscale(half scale) { jumar::vec::set_deq_scale(scale); }
inline int64_t get_acc_val() { return static_cast<int64_t>(jumar::vec::last_results().sum); }
inline int64_t get_rsvd_cnt() { return static_cast<int64_t>(jumar::vec::last_results().gathered); }

/// The last extreme in the low 32 bits, and its index above them.
inline int64_t get_max_min_cnt() {
  const jumar::vec::Results last = jumar::vec::last_results();
  return static_cast<int64_t>(last.extreme | uint64_t{last.extreme_index} << 32);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
// `run` is a function of call.h, and `how` its first argument.
// Each also has a form with the repeats and the strides packed into one word.
#define JUMAR_UNARY_FIELDS(word)                                                  \
  uint8_t(word >> 56), uint16_t(word), uint16_t(word >> 16), uint8_t(word >> 32), \
      uint8_t(word >> 40)

#define JUMAR_UNARY(name, run, how, Dst, Src)                                             \
  template <typename T, typename U>                                                       \
  void name(T* dst, const U* src, int32_t repeats, uint16_t db, uint16_t sb, uint16_t dr, \
            uint16_t sr, JUMAR_CALLER) {                                                  \
    using namespace jumar::vec;                                                           \
    run(how, {#name, loc, from_register(repeats), raw((Dst*)dst, loc, db, dr),            \
              raw((const Src*)src, loc, sb, sr)});                                        \
  }                                                                                       \
  template <typename T, typename U>                                                       \
  void name(T* dst, const U* src, uint64_t config, JUMAR_CALLER) {                        \
    name(dst, src, JUMAR_UNARY_FIELDS(config), loc);                                      \
  }

#define JUMAR_BINARY(name, run, how)                                                           \
  template <typename T, typename U>                                                            \
  void name(T* dst, const U* src0, const U* src1, int32_t repeats, int32_t db, int32_t sb0,    \
            int32_t sb1, int32_t dr, int32_t sr0, int32_t sr1, JUMAR_CALLER) {                 \
    using namespace jumar::vec;                                                                \
    run(how, {#name, loc, from_register(repeats), raw(dst, loc, db, dr, {8, 8}),               \
              raw(src0, loc, sb0, sr0, {8, 8}), raw(src1, loc, sb1, sr1, {8, 8})});            \
  }                                                                                            \
  template <typename T, typename U>                                                            \
  void name(T* dst, const U* src0, const U* src1, uint64_t config, JUMAR_CALLER) {             \
    const auto byte = [=](int n) { return static_cast<uint8_t>(config >> 8 * n); };            \
    name(dst, src0, src1, byte(7), byte(0), byte(1), byte(2), byte(3), byte(4), byte(5), loc); \
  }

#define JUMAR_WITH_SCALAR(name, run, how)                                                       \
  template <typename T, typename U>                                                             \
  void name(T* dst, const U* src, jumar::vec::Same<U> value, int32_t repeats, uint16_t db,      \
            uint16_t sb, uint16_t dr, uint16_t sr, JUMAR_CALLER) {                              \
    using namespace jumar::vec;                                                                 \
    run(how, {#name, loc, from_register(repeats), raw(dst, loc, db, dr), raw(src, loc, sb, sr), \
              scalar(value)});                                                                  \
  }                                                                                             \
  template <typename T, typename U>                                                             \
  void name(T* dst, const U* src, jumar::vec::Same<U> value, uint64_t config, JUMAR_CALLER) {   \
    name(dst, src, value, JUMAR_UNARY_FIELDS(config), loc);                                     \
  }

#define JUMAR_MAP(name, op) JUMAR_UNARY(name, elementwise, Op::op, T, U)
JUMAR_MAP(vabs, kAbs)
JUMAR_MAP(vexp, kExp)
JUMAR_MAP(vln, kLn)
JUMAR_MAP(vnot, kNot)
JUMAR_MAP(vrec, kReciprocal)
JUMAR_MAP(vrelu, kRelu)
JUMAR_MAP(vrsqrt, kRsqrt)
JUMAR_MAP(vsqrt, kSqrt)

JUMAR_BINARY(vadd, elementwise, Op::kAdd)
JUMAR_BINARY(vsub, elementwise, Op::kSub)
JUMAR_BINARY(vmul, elementwise, Op::kMul)
JUMAR_BINARY(vdiv, elementwise, Op::kDiv)
JUMAR_BINARY(vmax, elementwise, Op::kMax)
JUMAR_BINARY(vmin, elementwise, Op::kMin)
JUMAR_BINARY(vand, elementwise, Op::kAnd)
JUMAR_BINARY(vor, elementwise, Op::kOr)
JUMAR_BINARY(vaddrelu, elementwise, Op::kAddRelu)
JUMAR_BINARY(vsubrelu, elementwise, Op::kSubRelu)
JUMAR_BINARY(vmla, elementwise, Op::kMulAddDst)
JUMAR_BINARY(vmadd, elementwise, Op::kFusedMulAdd)
JUMAR_BINARY(vmaddrelu, elementwise, Op::kFusedMulAddRelu)

JUMAR_WITH_SCALAR(vadds, elementwise, Op::kAdd)
JUMAR_WITH_SCALAR(vmuls, elementwise, Op::kMul)
JUMAR_WITH_SCALAR(vmaxs, elementwise, Op::kMax)
JUMAR_WITH_SCALAR(vmins, elementwise, Op::kMin)
JUMAR_WITH_SCALAR(vaxpy, elementwise, Op::kMulAddDst)
JUMAR_WITH_SCALAR(vlrelu, elementwise, Op::kLeakyRelu)
JUMAR_WITH_SCALAR(vshl, elementwise, Op::kShiftLeft)
JUMAR_WITH_SCALAR(vshr, elementwise, Op::kShiftRight)

template <typename T>
void vshr(T* dst, const T* src, jumar::vec::Same<T> value, int32_t repeats, uint16_t db,
          uint16_t sb, uint16_t dr, uint16_t sr, bool round, JUMAR_CALLER) {
  using namespace jumar::vec;
  elementwise(round ? Op::kShiftRightRounded : Op::kShiftRight,
              {"vshr", loc, from_register(repeats), raw(dst, loc, db, dr), raw(src, loc, sb, sr),
               scalar(value)});
}

// A conversion's name gives its types, whatever those of the pointers, and its last letter the
// rounding mode.
#define JUMAR_CONVERT(name, mode, From, To) \
  JUMAR_UNARY(name, cast, AscendC::RoundMode::mode, To, From)
#define JUMAR_CONVERT_ROUNDED(name, From, To)  \
  JUMAR_CONVERT(name##r, CAST_RINT, From, To)  \
  JUMAR_CONVERT(name##a, CAST_ROUND, From, To) \
  JUMAR_CONVERT(name##f, CAST_FLOOR, From, To) \
  JUMAR_CONVERT(name##c, CAST_CEIL, From, To)  \
  JUMAR_CONVERT(name##z, CAST_TRUNC, From, To)

JUMAR_CONVERT(vconv_f322f16, CAST_NONE, float, half)
JUMAR_CONVERT(vconv_f322f16o, CAST_ODD, float, half)
JUMAR_CONVERT(vconv_f162f32, CAST_NONE, half, float)
JUMAR_CONVERT(vconv_f162s8, CAST_NONE, half, int8_t)
JUMAR_CONVERT(vconv_f162u8, CAST_NONE, half, uint8_t)
JUMAR_CONVERT(vconv_bf162f32, CAST_NONE, bfloat16_t, float)
JUMAR_CONVERT(vconv_s82f16, CAST_NONE, int8_t, half)
JUMAR_CONVERT(vconv_u82f16, CAST_NONE, uint8_t, half)
JUMAR_CONVERT(vconv_s162f16, CAST_NONE, int16_t, half)
JUMAR_CONVERT(vconv_s162f32, CAST_NONE, int16_t, float)
JUMAR_CONVERT(vconv_s322f32, CAST_NONE, int32_t, float)
JUMAR_CONVERT(vconv_s322s16, CAST_NONE, int32_t, int16_t)
JUMAR_CONVERT(vconv_s322s64, CAST_NONE, int32_t, int64_t)
JUMAR_CONVERT(vconv_s642s32, CAST_NONE, int64_t, int32_t)
JUMAR_CONVERT(vconv_s42f16, CAST_NONE, void, half)
JUMAR_CONVERT(vconv_f162s4, CAST_NONE, half, void)
JUMAR_CONVERT(vconv_deq, CAST_NONE, int32_t, half)
JUMAR_CONVERT_ROUNDED(vconv_f322f16, float, half)
JUMAR_CONVERT_ROUNDED(vconv_f322bf16, float, bfloat16_t)
JUMAR_CONVERT_ROUNDED(vconv_f322f32, float, float)
JUMAR_CONVERT_ROUNDED(vconv_f322s16, float, int16_t)
JUMAR_CONVERT_ROUNDED(vconv_f322s32, float, int32_t)
JUMAR_CONVERT_ROUNDED(vconv_f322s64, float, int64_t)
JUMAR_CONVERT_ROUNDED(vconv_f162s4, half, void)
JUMAR_CONVERT_ROUNDED(vconv_f162s8, half, int8_t)
JUMAR_CONVERT_ROUNDED(vconv_f162u8, half, uint8_t)
JUMAR_CONVERT_ROUNDED(vconv_f162s16, half, int16_t)
JUMAR_CONVERT_ROUNDED(vconv_f162s32, half, int32_t)
JUMAR_CONVERT_ROUNDED(vconv_bf162s32, bfloat16_t, int32_t)
JUMAR_CONVERT_ROUNDED(vconv_s162f16, int16_t, half)
JUMAR_CONVERT_ROUNDED(vconv_s322f32, int32_t, float)
JUMAR_CONVERT_ROUNDED(vconv_s642f32, int64_t, float)

#define JUMAR_COMPARE(suffix, mode)                                                              \
  JUMAR_BINARY(vcmpv_##suffix, compare, AscendC::CMPMODE::mode)                                  \
  JUMAR_WITH_SCALAR(vcmpvs_##suffix, compare, AscendC::CMPMODE::mode)                            \
  template <typename T>                                                                          \
  void vcmp_##suffix(const T* src0, const T* src1, int32_t repeats, uint8_t /*db*/, uint8_t sb0, \
                     uint8_t sb1, uint8_t /*dr*/, uint8_t sr0, uint8_t sr1, JUMAR_CALLER) {      \
    using namespace jumar::vec;                                                                  \
    compare(AscendC::CMPMODE::mode, {"vcmp_" #suffix,                                            \
                                     loc,                                                        \
                                     from_register(repeats),                                     \
                                     {},                                                         \
                                     raw(src0, loc, sb0, sr0),                                   \
                                     raw(src1, loc, sb1, sr1)});                                 \
  }

JUMAR_COMPARE(lt, LT)
JUMAR_COMPARE(gt, GT)
JUMAR_COMPARE(eq, EQ)
JUMAR_COMPARE(le, LE)
JUMAR_COMPARE(ge, GE)
JUMAR_COMPARE(ne, NE)

inline void set_cmpmask(const void* src, JUMAR_CALLER) {
  jumar::vec::load_compare_mask(
      {"set_cmpmask", loc, 0, {}, jumar::vec::raw(static_cast<const uint8_t*>(src), loc)});
}

inline void get_cmpmask(void* dst, JUMAR_CALLER) {
  jumar::vec::store_compare_mask(
      {"get_cmpmask", loc, 0, jumar::vec::raw(static_cast<uint8_t*>(dst), loc)});
}

/// In mode 1, `src1` holds the bits and the compare register the scalar.
template <typename T, typename U>
void vsel(T* dst, const T* src0, const U* src1, int32_t repeats, uint8_t db, uint8_t sb0,
          uint8_t sb1, uint8_t dr, uint8_t sr0, uint8_t sr1, uint8_t mode = 0, JUMAR_CALLER) {
  using namespace jumar::vec;
  const Arg third = raw(reinterpret_cast<const T*>(src1), loc, sb1, sr1);
  select(static_cast<AscendC::SELMODE>(mode), mode == 1 ? third : Arg{},
         {"vsel", loc, from_register(repeats), raw(dst, loc, db, dr), raw(src0, loc, sb0, sr0),
          mode == 1 ? Arg{} : third});
}

enum Order_t : uint8_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define JUMAR_REDUCE(name, fold, group, preset)                                             \
  template <typename T>                                                                     \
  void name(T* dst, const T* src, int32_t repeats, uint16_t dr, uint16_t sb, uint16_t sr,   \
            Order_t order = preset, JUMAR_CALLER) {                                         \
    using namespace jumar::vec;                                                             \
    reduce_groups(                                                                          \
        Fold::fold, Group::group, static_cast<AscendC::ReduceOrder>(order),                 \
        {#name, loc, from_register(repeats), raw(dst, loc, 1, dr), raw(src, loc, sb, sr)}); \
  }

JUMAR_REDUCE(vcpadd, kSum, kPair, ONLY_VALUE)
JUMAR_REDUCE(vcgadd, kSum, kBlock, ONLY_VALUE)
JUMAR_REDUCE(vcgmax, kMax, kBlock, ONLY_VALUE)
JUMAR_REDUCE(vcgmin, kMin, kBlock, ONLY_VALUE)
JUMAR_REDUCE(vcmax, kMax, kRepeat, VALUE_INDEX)
JUMAR_REDUCE(vcmin, kMin, kRepeat, VALUE_INDEX)

/// With `accumulate`, the sum of all repeats goes to get_acc_val, and nothing to `dst`.
template <typename T>
void vcadd(T* dst, const T* src, int32_t repeats, uint16_t dr, uint16_t sb, uint16_t sr,
           bool accumulate = false, JUMAR_CALLER) {
  using namespace jumar::vec;
  const Call call{"vcadd", loc, from_register(repeats), accumulate ? Arg{} : raw(dst, loc, 1, dr),
                  raw(src, loc, sb, sr)};
  if (accumulate) return reduce_all(Fold::kSum, false, call);
  reduce_groups(Fold::kSum, Group::kRepeat, AscendC::ReduceOrder::ORDER_ONLY_VALUE, call);
}

template <typename T>
void vector_dup(T* dst, jumar::vec::Same<T> value, int32_t repeats, uint16_t db, uint16_t /*sb*/,
                uint16_t dr, uint16_t /*sr*/, JUMAR_CALLER) {
  using namespace jumar::vec;
  copy({"vector_dup", loc, from_register(repeats), raw(dst, loc, db, dr), scalar(value)});
}

template <typename T>
void vcopy(T* dst, const T* src, int32_t repeats, uint16_t db, uint16_t sb, uint16_t dr,
           uint16_t sr, JUMAR_CALLER) {
  using namespace jumar::vec;
  copy({"vcopy", loc, from_register(repeats), raw(dst, loc, db, dr), raw(src, loc, sb, sr)});
}

template <typename T>
void vbrcb(T* dst, const T* src, uint16_t db, uint16_t dr, int32_t repeats, JUMAR_CALLER) {
  using namespace jumar::vec;
  broadcast_to_blocks({"vbrcb", loc, from_register(repeats), raw(dst, loc, db, dr), raw(src, loc)});
}

template <typename T>
void vtranspose(T* dst, const T* src, JUMAR_CALLER) {
  using namespace jumar::vec;
  transpose({"vtranspose", loc, 0, raw(dst, loc), raw(src, loc)});
}

namespace AscendC {

/// The inner form of Cast, which kernels with raw pointers call.
template <typename T, typename U>
void CastImpl(T* dst, const U* src, RoundMode mode, int32_t count, JUMAR_CALLER) {
  using namespace jumar::vec;
  cast(mode, {"CastImpl", loc, first(count), raw(dst, loc), raw(src, loc)});
}

}  // namespace AscendC

#undef JUMAR_UNARY_FIELDS
#undef JUMAR_UNARY
#undef JUMAR_BINARY
#undef JUMAR_WITH_SCALAR
#undef JUMAR_MAP
#undef JUMAR_CONVERT
#undef JUMAR_CONVERT_ROUNDED
#undef JUMAR_COMPARE
#undef JUMAR_REDUCE
// NOLINTEND(bugprone-macro-parentheses)
