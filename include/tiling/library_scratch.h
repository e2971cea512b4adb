// How much scratch memory the library's functions need.
//
// The vendor's sizes are not published. jumar's library functions use no scratch memory, so every
// helper answers with the same model: one repeat at least, and the size of the input at most.
#pragma once

#include <algorithm>
#include <cstdint>

#include "graph/tensor.h"
#include "graph/types.h"
#include "jumar/kernel/formats.h"
#include "tiling/platform/platform_ascendc.h"

namespace jumar::ophost {

inline constexpr uint32_t kLeastScratch = 256;

inline uint32_t most_scratch(const ge::Shape& shape, int64_t element_bytes) {
  const int64_t repeats =
      (shape.GetShapeSize() * element_bytes + kLeastScratch - 1) / kLeastScratch;
  return static_cast<uint32_t>(std::max<int64_t>(repeats, 1) * kLeastScratch);
}

inline ge::Shape larger(const ge::Shape& one, const ge::Shape& other) {
  return one.GetShapeSize() > other.GetShapeSize() ? one : other;
}

}  // namespace jumar::ophost

namespace AscendC {

// Each row gives a helper's parameters, with the options that change nothing here left unnamed.
// `input` is the shape and the element size from which the answer follows.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter lists
#define JUMAR_SHAPE const ge::Shape &shape, uint32_t size
#define JUMAR_PLATFORM const platform_ascendc::PlatformAscendC&
#define JUMAR_BOUNDS uint32_t &maxValue, uint32_t &minValue

#define JUMAR_BOUNDS_OF(Function, input, ...)     \
  inline bool Function(__VA_ARGS__) {             \
    maxValue = jumar::ophost::most_scratch input; \
    minValue = jumar::ophost::kLeastScratch;      \
    return true;                                  \
  }
#define JUMAR_MAX_MIN(Name, ...) \
  JUMAR_BOUNDS_OF(Get##Name##MaxMinTmpSize, (shape, size), __VA_ARGS__)
#define JUMAR_MAX_AND_MIN(Name, ...)                                                         \
  inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) {                                       \
    return jumar::ophost::most_scratch(shape, size);                                         \
  }                                                                                          \
  inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) {                                       \
    return std::min(jumar::ophost::kLeastScratch, jumar::ophost::most_scratch(shape, size)); \
  }
#define JUMAR_FACTORS(Name, ...)                                                     \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ uint32_t& maxLiveNodeCount, \
                                             uint32_t& extraBuffer) {                \
    maxLiveNodeCount = 1;                                                            \
    extraBuffer = 0;                                                                 \
  }
#define JUMAR_USUAL(Name) \
  JUMAR_MAX_MIN(Name, JUMAR_SHAPE, bool, JUMAR_BOUNDS) JUMAR_FACTORS(Name, uint32_t, )
#define JUMAR_REDUCE(Name)                                                              \
  JUMAR_BOUNDS_OF(Get##Name##MaxMinTmpSize, (shape, ge::GetSizeByDataType(type)),       \
                  const ge::Shape& shape, ge::DataType type, ReducePattern, bool, bool, \
                  JUMAR_BOUNDS)
#define JUMAR_SELECT(Name)                                                                     \
  JUMAR_BOUNDS_OF(Get##Name##MaxMinTmpSize, (shape, size), const ge::Shape&, const ge::Shape&, \
                  uint32_t size, const ge::Shape& shape, uint32_t, bool, JUMAR_BOUNDS)         \
  JUMAR_MAX_AND_MIN(Name, const ge::Shape&, const ge::Shape&, uint32_t size,                   \
                    const ge::Shape& shape, uint32_t, bool)

// clang-format off
JUMAR_USUAL(Acos) JUMAR_USUAL(Acosh) JUMAR_USUAL(Asin) JUMAR_USUAL(Asinh) JUMAR_USUAL(Atan)
JUMAR_USUAL(Atanh) JUMAR_USUAL(Axpy) JUMAR_USUAL(Ceil) JUMAR_USUAL(Clamp) JUMAR_USUAL(Cos)
JUMAR_USUAL(Cosh) JUMAR_USUAL(Digamma) JUMAR_USUAL(DropOut) JUMAR_USUAL(Erf) JUMAR_USUAL(Erfc)
JUMAR_USUAL(Exp) JUMAR_USUAL(Floor) JUMAR_USUAL(Fmod) JUMAR_USUAL(Frac) JUMAR_USUAL(GeGLU)
JUMAR_USUAL(Gelu) JUMAR_USUAL(Hypot) JUMAR_USUAL(LayerNorm) JUMAR_USUAL(LayerNormGrad)
JUMAR_USUAL(LayerNormGradBeta) JUMAR_USUAL(Lgamma) JUMAR_USUAL(Log) JUMAR_USUAL(Log10)
JUMAR_USUAL(Log2) JUMAR_USUAL(ReduceXorSum) JUMAR_USUAL(ReGlu) JUMAR_USUAL(Round)
JUMAR_USUAL(Sigmoid) JUMAR_USUAL(Sign) JUMAR_USUAL(Silu) JUMAR_USUAL(Sin) JUMAR_USUAL(Sinh)
JUMAR_USUAL(Swish) JUMAR_USUAL(Tan) JUMAR_USUAL(Tanh) JUMAR_USUAL(Trunc)
JUMAR_USUAL(WelfordFinalize) JUMAR_USUAL(Xor)

JUMAR_REDUCE(ReduceSum) JUMAR_REDUCE(ReduceMax) JUMAR_REDUCE(ReduceMin) JUMAR_REDUCE(ReduceMean)
JUMAR_REDUCE(ReduceProd) JUMAR_REDUCE(ReduceAny) JUMAR_REDUCE(ReduceAll)

JUMAR_SELECT(Select) JUMAR_SELECT(SelectWithBytesMask)

JUMAR_MAX_MIN(AscendDequant, JUMAR_SHAPE, JUMAR_BOUNDS)
JUMAR_MAX_MIN(AscendQuant, JUMAR_SHAPE, JUMAR_BOUNDS)
JUMAR_MAX_MIN(BatchNorm, const ge::Shape&, JUMAR_SHAPE, bool, JUMAR_BOUNDS, bool = false)
JUMAR_MAX_MIN(BroadCast, JUMAR_PLATFORM, const ge::Shape&, JUMAR_SHAPE, bool, JUMAR_BOUNDS)
JUMAR_MAX_MIN(ConfusionTranspose, JUMAR_SHAPE, uint32_t, JUMAR_BOUNDS)
JUMAR_MAX_MIN(CumSum, JUMAR_SHAPE, bool, bool, JUMAR_BOUNDS)
JUMAR_MAX_MIN(DeepNorm, JUMAR_SHAPE, bool, bool, JUMAR_BOUNDS)
JUMAR_MAX_MIN(Gelu, JUMAR_SHAPE, JUMAR_BOUNDS)
JUMAR_MAX_MIN(GroupNorm, JUMAR_SHAPE, bool, uint32_t, JUMAR_BOUNDS)
JUMAR_MAX_MIN(LayerNorm, JUMAR_SHAPE, bool, bool, bool, JUMAR_BOUNDS)
JUMAR_MAX_MIN(Normalize, JUMAR_SHAPE, uint32_t, bool, bool, bool, JUMAR_BOUNDS)
JUMAR_MAX_MIN(Pad, JUMAR_SHAPE, JUMAR_BOUNDS)
JUMAR_MAX_MIN(RmsNorm, JUMAR_SHAPE, JUMAR_BOUNDS, bool = false)
JUMAR_MAX_MIN(Round, JUMAR_PLATFORM, JUMAR_SHAPE, bool, JUMAR_BOUNDS)
JUMAR_MAX_MIN(SoftMaxFlashV3, JUMAR_SHAPE, uint32_t, JUMAR_BOUNDS, bool, bool = false)
JUMAR_MAX_MIN(SwiGLU, JUMAR_SHAPE, JUMAR_BOUNDS, bool)
JUMAR_MAX_MIN(Transpose, JUMAR_SHAPE, uint32_t, JUMAR_BOUNDS)
JUMAR_MAX_MIN(UnPad, JUMAR_PLATFORM, JUMAR_SHAPE, JUMAR_BOUNDS)
JUMAR_MAX_MIN(WelfordUpdate, JUMAR_SHAPE, uint32_t, bool, bool, JUMAR_BOUNDS)

JUMAR_MAX_AND_MIN(DropOut, JUMAR_SHAPE, bool)
JUMAR_MAX_AND_MIN(Gelu, JUMAR_SHAPE)
JUMAR_MAX_AND_MIN(LogSoftMax, JUMAR_SHAPE, bool)
JUMAR_MAX_AND_MIN(SoftMax, JUMAR_SHAPE, bool)
JUMAR_MAX_AND_MIN(SoftMaxFlash, JUMAR_SHAPE, bool, bool)
JUMAR_MAX_AND_MIN(SoftMaxFlashV2, JUMAR_SHAPE, uint32_t, bool, bool = false, bool = false)
JUMAR_MAX_AND_MIN(SoftMaxGrad, JUMAR_SHAPE, bool, bool)

JUMAR_FACTORS(AscendAntiQuant, const ge::Shape&, const ge::Shape&, bool, ge::DataType, ge::DataType, )
JUMAR_FACTORS(AscendDequant, const ge::Shape&, )
JUMAR_FACTORS(AscendQuant, )
JUMAR_FACTORS(Mean, uint32_t, )
JUMAR_FACTORS(Power, bool, bool, bool, uint32_t, )
JUMAR_FACTORS(Round, JUMAR_PLATFORM, uint32_t, )
JUMAR_FACTORS(SwiGLU, uint32_t, )

JUMAR_BOUNDS_OF(GetSiluTmpSize, (shape, size), JUMAR_SHAPE, bool, JUMAR_BOUNDS)
JUMAR_BOUNDS_OF(GetSwishTmpSize, (shape, size), JUMAR_SHAPE, bool, JUMAR_BOUNDS)
JUMAR_BOUNDS_OF(GetSumMaxMinTmpSize, (ge::Shape({n}), size),
                uint32_t n, uint32_t size, bool, JUMAR_BOUNDS)
JUMAR_BOUNDS_OF(GetMeanMaxMinTmpSize, (ge::Shape({n}), size),
                uint32_t n, uint32_t, uint32_t size, bool, JUMAR_BOUNDS)
JUMAR_BOUNDS_OF(GetPowerMaxMinTmpSize, (jumar::ophost::larger(base, exponent), size),
                const ge::Shape& base, const ge::Shape& exponent, bool, uint32_t size, bool,
                JUMAR_BOUNDS)
JUMAR_BOUNDS_OF(GetTransDataMaxMinTmpSize, (shape, ge::GetSizeByDataType(type)),
                JUMAR_PLATFORM, const ge::Shape& shape, const ge::Shape&, ge::DataType type,
                const TransDataConfig&, JUMAR_BOUNDS)
JUMAR_BOUNDS_OF(GetAscendAntiQuantMaxMinTmpSize, (shape, ge::GetSizeByDataType(result)),
                const ge::Shape& shape, const ge::Shape&, bool, ge::DataType, ge::DataType result,
                JUMAR_BOUNDS)
// Sorting keeps an 8-byte record for each element of a row, twice.
JUMAR_BOUNDS_OF(GetTopKMaxMinTmpSize, (ge::Shape({inner}), 16),
                JUMAR_PLATFORM, int32_t inner, int32_t, bool, bool, TopKMode, bool, uint32_t,
                JUMAR_BOUNDS)

inline uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape& /*scale*/,
                                             bool /*isTranspose*/, ge::DataType /*source*/,
                                             ge::DataType result) {
  // clang-format on
  return jumar::ophost::most_scratch(shape, ge::GetSizeByDataType(result));
}

inline uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape&, const ge::Shape& /*scale*/,
                                             bool /*isTranspose*/, ge::DataType, ge::DataType) {
  return jumar::ophost::kLeastScratch;
}

inline void GetArangeMaxMinTmpSize(JUMAR_BOUNDS) { maxValue = minValue = 0; }
inline void GetArithProgressionMaxMinTmpSize(JUMAR_BOUNDS) { maxValue = minValue = 0; }

/// Only 310P needs any: it sorts records of eight elements.
inline uint32_t GetConcatTmpSize(JUMAR_PLATFORM platform, uint32_t count, uint32_t typeSize) {
  const bool proposals = platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND310P;
  return proposals ? 8 * count * typeSize : 0;
}

inline uint32_t GetSortTmpSize(JUMAR_PLATFORM platform, uint32_t count, uint32_t typeSize) {
  return std::max(16 * count, GetConcatTmpSize(platform, count, typeSize));
}

#undef JUMAR_SHAPE
#undef JUMAR_PLATFORM
#undef JUMAR_BOUNDS
#undef JUMAR_BOUNDS_OF
#undef JUMAR_MAX_MIN
#undef JUMAR_MAX_AND_MIN
#undef JUMAR_FACTORS
#undef JUMAR_USUAL
#undef JUMAR_REDUCE
#undef JUMAR_SELECT
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC
