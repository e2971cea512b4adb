#include "core/gemm_kernels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "jumar/float16.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#undef JUMAR_VECTORS
#define JUMAR_VECTORS (HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128)
#define JUMAR_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace jumar::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::CappedTag<T, JUMAR_VECTORS ? 16 : 1>;
template <typename T>
constexpr int64_t kLanes = hn::MaxLanes(Tag<T>());

/// Six rows of this many vectors of sums, and one row of `b`, fill the registers.
constexpr int kVectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;

struct Nibble {};

template <typename In>
HWY_INLINE auto element(const void* data, int64_t index) {
  if constexpr (std::is_same_v<In, Nibble>) {
    const int byte = static_cast<const uint8_t*>(data)[index >> 1];
    return static_cast<float>(((byte >> (index & 1) * 4 & 15) ^ 8) - 8);
  } else if constexpr (std::is_same_v<In, hwy::float16_t>) {
    return half_to_float(static_cast<const uint16_t*>(data)[index]);
  } else if constexpr (std::is_same_v<In, hwy::bfloat16_t>) {
    return bfloat16_to_float(static_cast<const uint16_t*>(data)[index]);
  } else {
    return static_cast<const In*>(data)[index];
  }
}

#if JUMAR_VECTORS

template <typename T, typename In>
HWY_INLINE hn::Vec<Tag<T>> load(const In* from) {
  const Tag<T> d;
  const auto v = hn::LoadU(hn::Rebind<In, Tag<T>>(), from);
  if constexpr (std::is_same_v<In, T>) {
    return v;
  } else if constexpr (std::is_same_v<In, int8_t>) {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<Tag<T>>(), v));
  } else {
    return hn::PromoteTo(d, v);
  }
}

/// Transposes a square of one vector a side: each round moves one bit of an element's index.
template <typename T, typename In>
HWY_INLINE void transpose(const In* from, int64_t stride, T* to, int64_t pitch) {
  constexpr int kSide = kLanes<T>;
  const Tag<T> d;
  hn::Vec<Tag<T>> rows[kSide];
  JUMAR_UNROLL for (int i = 0; i < kSide; ++i) rows[i] = load<T>(from + i * stride);
  JUMAR_UNROLL for (int round = 0; round < __builtin_ctz(kSide); ++round) {
    hn::Vec<Tag<T>> next[kSide];
    JUMAR_UNROLL for (int i = 0; i < kSide; i += 2) {
      next[i / 2] = hn::ConcatEven(d, rows[i + 1], rows[i]);
      next[(i + kSide) / 2] = hn::ConcatOdd(d, rows[i + 1], rows[i]);
    }
    JUMAR_UNROLL for (int i = 0; i < kSide; ++i) rows[i] = next[i];
  }
  JUMAR_UNROLL for (int i = 0; i < kSide; ++i) hn::StoreU(rows[i], d, to + i * pitch);
}

#endif

template <typename In, typename T>
void widen_from(const Matrix& from, int64_t first, int64_t rows, int64_t columns, T* to,
                int64_t pitch) {
  constexpr int64_t kStep = kLanes<T>;
  const int64_t down = from.row_stride;
  const int64_t across = from.column_stride;
  const int64_t whole = columns / kStep * kStep;
  int64_t vector_rows = 0;  // Of which the first `whole` columns are done.
#if JUMAR_VECTORS
  if constexpr (!std::is_same_v<In, Nibble>) {
    const In* data = static_cast<const In*>(from.data) + first;
    if (across == 1) {
      vector_rows = rows;
      for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < whole; j += kStep) {
          hn::StoreU(load<T>(data + i * down + j), Tag<T>(), to + i * pitch + j);
        }
      }
    } else if (down == 1) {
      vector_rows = rows / kStep * kStep;
      for (int64_t j = 0; j < whole; j += kStep) {
        for (int64_t i = 0; i < vector_rows; i += kStep) {
          transpose(data + j * across + i, across, to + i * pitch + j, pitch);
        }
      }
    }
  }
#endif
  for (int64_t i = whole == columns ? vector_rows : 0; i < rows; ++i) {
    if (whole != columns) hn::StoreU(hn::Zero(Tag<T>()), Tag<T>(), to + i * pitch + whole);
    for (int64_t j = i < vector_rows ? whole : 0; j < columns; ++j) {
      to[i * pitch + j] = element<In>(from.data, first + i * down + j * across);
    }
  }
}

template <typename T>
void widen(const Matrix& from, int64_t row, int64_t column, int64_t rows, int64_t columns, T* to,
           int64_t pitch) {
  auto* convert = widen_from<T, T>;
  if constexpr (std::is_same_v<T, float>) {
    if (from.dtype == DType::float16) convert = widen_from<hwy::float16_t, T>;
    if (from.dtype == DType::bfloat16) convert = widen_from<hwy::bfloat16_t, T>;
    if (from.dtype == DType::int8) {
      convert = from.nibbles ? widen_from<Nibble, T> : widen_from<int8_t, T>;
    }
  }
  convert(from, row * from.row_stride + column * from.column_stride, rows, columns, to, pitch);
}

template <class V>
HWY_INLINE V fused(V x, V y, V sum) {
#if JUMAR_VECTORS
  return hn::MulAdd(x, y, sum);
#else
  // Highway's fallback rounds twice.
  return hn::Set(hn::DFromV<V>(), std::fma(hn::GetLane(x), hn::GetLane(y), hn::GetLane(sum)));
#endif
}

template <int kRows, int kWide, typename T>
HWY_NOINLINE void multiply_tile(GemmRows<const T> a, const T* b, int64_t depth, GemmRows<T> sums,
                                bool fresh) {
  const Tag<T> d;
  hn::Vec<Tag<T>> tile[kRows][kWide];
  JUMAR_UNROLL for (int i = 0; i < kRows; ++i) {
    JUMAR_UNROLL for (int j = 0; j < kWide; ++j) {
      const T* place = sums.from(i, j * kLanes<T>).data;
      if (fresh) __builtin_prefetch(place, 1);
      tile[i][j] = fresh ? hn::Zero(d) : hn::LoadU(d, place);
    }
  }
  for (const T* end = a.data + depth; a.data != end; ++a.data, b += kVectors * kLanes<T>) {
    hn::Vec<Tag<T>> right[kWide];
    JUMAR_UNROLL for (int j = 0; j < kWide; ++j) right[j] = hn::LoadU(d, b + j * kLanes<T>);
    JUMAR_UNROLL for (int i = 0; i < kRows; ++i) {
      const auto left = hn::Set(d, a.data[i * a.pitch]);
      JUMAR_UNROLL for (int j = 0; j < kWide; ++j) tile[i][j] = fused(left, right[j], tile[i][j]);
    }
  }
  JUMAR_UNROLL for (int i = 0; i < kRows; ++i) {
    JUMAR_UNROLL for (int j = 0; j < kWide; ++j) {
      hn::StoreU(tile[i][j], d, sums.from(i, j * kLanes<T>).data);
    }
  }
}

/// Takes `kRows` rows at a time, and leaves the rest to the next smaller tile.
template <typename T, int kRows = 6>
void multiply(GemmRows<const T> a, const T* b, int64_t rows, int64_t columns, int64_t depth,
              GemmRows<T> sums, bool fresh) {
  for (; rows >= kRows; rows -= kRows, a = a.from(kRows, 0), sums = sums.from(kRows, 0)) {
    if (columns > (kVectors - 1) * kLanes<T>) {
      multiply_tile<kRows, kVectors>(a, b, depth, sums, fresh);
      continue;
    }
    for (int64_t j = 0; j < columns; j += kLanes<T>) {
      multiply_tile<kRows, 1>(a, b + j, depth, sums.from(0, j), fresh);
    }
  }
  if constexpr (kRows > 1) multiply<T, kRows == 6 ? 2 : 1>(a, b, rows, columns, depth, sums, fresh);
}

void narrow_floats(const float* sums, int64_t count, DType dtype, void* to) {
  auto* words = static_cast<uint32_t*>(to);
  auto* halves = static_cast<uint16_t*>(to);
  int64_t i = 0;
#if JUMAR_VECTORS
  const Tag<float> d;
  const Tag<uint32_t> du;
  const hn::Rebind<uint16_t, Tag<float>> d16;
  for (; i + kLanes<float> <= count; i += kLanes<float>) {
    const auto v = hn::LoadU(d, sums + i);
    if (dtype == DType::int32) {
      const auto whole = hn::BitCast(du, hn::ConvertTo(Tag<int32_t>(), v));
      hn::StoreU(hn::Add(hn::LoadU(du, words + i), whole), du, words + i);
    } else if (dtype == DType::float16) {
      const hn::Rebind<hwy::float16_t, Tag<float>> dh;
      hn::StoreU(hn::BitCast(d16, hn::DemoteTo(dh, v)), d16, halves + i);
    } else {
      // Highway's own demotion truncates.
      const auto bits = hn::BitCast(du, v);
      const auto odd = hn::And(hn::ShiftRight<16>(bits), hn::Set(du, 1));
      const auto rounded =
          hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(v)), hn::Or(bits, hn::Set(du, 0x400000)),
                         hn::Add(bits, hn::Add(hn::Set(du, 0x7FFF), odd)));
      hn::StoreU(hn::TruncateTo(d16, hn::ShiftRight<16>(rounded)), d16, halves + i);
    }
  }
#endif
  for (; i < count; ++i) {
    if (dtype == DType::int32) {
      words[i] += static_cast<int32_t>(sums[i]);
    } else {
      halves[i] = dtype == DType::float16 ? float_to_half(sums[i]) : float_to_bfloat16(sums[i]);
    }
  }
}

template <typename T>
void narrow(const T* sums, int64_t count, DType dtype, void* to) {
  if constexpr (std::is_same_v<T, float>) {
    if (dtype != DType::float32) return narrow_floats(sums, count, dtype, to);
  }
  std::memcpy(to, sums, count * sizeof(T));
}

template <typename T>
GemmKernels<T> kernels() {
  return {kLanes<T>, kVectors * kLanes<T>, widen<T>, multiply<T>, narrow<T>};
}

GemmKernels<float> float_kernels() { return kernels<float>(); }
GemmKernels<double> double_kernels() { return kernels<double>(); }

}  // namespace
}  // namespace jumar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

GemmKernels<float> gemm_kernels(float) { return HWY_DYNAMIC_DISPATCH(float_kernels)(); }
GemmKernels<double> gemm_kernels(double) { return HWY_DYNAMIC_DISPATCH(double_kernels)(); }

}  // namespace jumar
#endif
