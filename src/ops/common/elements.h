// The C++ types that the native kernels compute with.
#pragma once

#include <complex>
#include <type_traits>

#include "core/dtype.h"
#include "jumar/float16.h"

namespace jumar::ops {

struct Half {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};

template <typename T>
inline constexpr bool kIsShortFloat = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

/// The type that arithmetic on `T` is done in.
template <typename T>
using Wide = std::conditional_t<kIsShortFloat<T>, float, T>;

template <typename T>
constexpr Wide<T> widen(T value) {
  if constexpr (std::is_same_v<T, Half>) {
    return half_to_float(value.bits);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return bfloat16_to_float(value.bits);
  } else {
    return value;
  }
}

template <typename T>
constexpr T narrow(Wide<T> value) {
  if constexpr (std::is_same_v<T, Half>) {
    return {float_to_half(value)};
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return {float_to_bfloat16(value)};
  } else {
    return value;
  }
}

/// Calls `visit(T{})` for a dtype of `kFloatTypes`.
template <typename Visit>
void visit_float(DType dtype, Visit&& visit) {
  switch (dtype) {
    case DType::float16: return visit(Half{});
    case DType::bfloat16: return visit(BFloat16{});
    case DType::float64: return visit(double{});
    default: return visit(float{});
  }
}

/// Calls `visit(T{})` for any dtype but bool. Integers are all unsigned, so that they wrap.
template <typename Visit>
void visit_number(DType dtype, Visit&& visit) {
  using enum DType;
  switch (dtype) {
    case int8:
    case uint8: return visit(uint8_t{});
    case int16:
    case uint16: return visit(uint16_t{});
    case int32:
    case uint32: return visit(uint32_t{});
    case int64:
    case uint64: return visit(uint64_t{});
    case complex64: return visit(std::complex<float>{});
    case complex128: return visit(std::complex<double>{});
    default: return visit_float(dtype, visit);
  }
}

}  // namespace jumar::ops
