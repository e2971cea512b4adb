// What the approximations of functions.h are made of.
//
// Coefficients come lowest power first. Those that are not Taylor's are fits of the error.
#pragma once

#include <numbers>

#include "ops/compute/arithmetic.h"

namespace jumar::ops::math {

template <typename T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// The polynomial of every `kStep`th coefficient, from the one at `kFirst` on.
template <size_t kFirst, size_t kStep, typename T, size_t kCount>
JUMAR_LANE T horner(T x, const T (&coefficients)[kCount]) {
  if constexpr (kFirst + kStep >= kCount) {
    return coefficients[kFirst];
  } else {
    return std::fma(horner<kFirst + kStep, kStep>(x, coefficients), x, coefficients[kFirst]);
  }
}

template <typename T, std::same_as<T>... Rest>
JUMAR_LANE T polynomial(T x, T lowest, Rest... rest) {
  const T c[] = {rest...};
  if constexpr (sizeof...(rest) < 8) {
    return std::fma(horner<0, 1>(x, c), x, lowest);
  } else {
    // Two chains, since one this long leaves the CPU waiting.
    return std::fma(std::fma(horner<1, 2>(x * x, c), x, horner<0, 2>(x * x, c)), x, lowest);
  }
}

template <Real T>
constexpr T by_width(T of_float, T of_double) {
  return sizeof(T) == 4 ? of_float : of_double;
}

template <Real T>
inline constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
/// Adding this leaves a number's nearest integer in the low bits.
template <Real T>
inline constexpr T kRounder = by_width<T>(0x1.8p23, 0x1.8p52);

/// A number with twice the digits of a `T`.
template <Real T>
struct Split {
  constexpr Split(double nearest, double rest)
      : high(static_cast<T>(nearest)),
        low(static_cast<T>(sizeof(T) == 8 ? rest : nearest - high + rest)) {}
  T high, low;
};
/// `a` must be 0, or no smaller than `b`.
JUMAR_LANE Split<double> operator+(Split<double> a, Split<double> b) {
  const double high = a.high + b.high;
  return {high, a.high - high + b.high + (a.low + b.low)};
}
JUMAR_LANE Split<double> operator*(Split<double> a, Split<double> b) {
  const double high = a.high * b.high;
  return {high, std::fma(a.low, b.high, std::fma(a.high, b.low, std::fma(a.high, b.high, -high)))};
}

template <Real T>
inline constexpr Split<T> kLn2{std::numbers::ln2, 0x1.abc9e3b39803fp-56};
template <Real T>
inline constexpr Split<T> kLog10Of2{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};

}  // namespace jumar::ops::math
