// Arithmetic on one lane, with an answer for every input and no branch that SIMD cannot follow.
// Files that use it are compiled with -fwrapv.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#define JUMAR_LANE [[gnu::always_inline]] inline

namespace jumar::ops::math {

inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

/// For floats, IEEE 754's maximum and minimum: a NaN wins, and +0 is above -0. The two orders of
/// comparing disagree only about those, and a NaN stays one whatever bits are added to it.
template <typename T>
JUMAR_LANE T maximum(T a, T b) {
  if constexpr (std::floating_point<T>) {
    constexpr auto kSign = std::bit_cast<Bits<T>>(T{-0.0});
    const auto one = std::bit_cast<Bits<T>>(a > b ? a : b);
    const auto other = std::bit_cast<Bits<T>>(b > a ? b : a);
    return std::bit_cast<T>((one | other) ^ ((one ^ other) & kSign));
  } else {
    return a > b ? a : b;
  }
}
template <typename T>
JUMAR_LANE T minimum(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return std::bit_cast<T>(std::bit_cast<Bits<T>>(a < b ? a : b) |
                            std::bit_cast<Bits<T>>(b < a ? b : a));
  } else {
    return a < b ? a : b;
  }
}

template <typename T>
JUMAR_LANE bool is_negative(T x) {
  if constexpr (std::is_signed_v<T>) return x < 0;
  return false;
}

template <typename T>
JUMAR_LANE T abs(T x) {
  if constexpr (std::floating_point<T>) {
    return std::abs(x);
  } else {
    return is_negative(x) ? -x : x;
  }
}

/// The quotient, rounded toward zero. As in XLA, an integer over 0 has all bits set.
template <typename T>
JUMAR_LANE T trunc_divide(T a, T b) {
  if constexpr (std::floating_point<T>) {
    return std::trunc(a / b);
  } else if constexpr (sizeof(T) == 4) {
    // Doubles divide these exactly, and unlike integers they have SIMD for it.
    const T divisor = b == 0 || b == -1 ? 1 : b;
    const auto quotient = static_cast<T>(static_cast<double>(a) / divisor);
    return b == 0 ? -1 : b == -1 ? -a : quotient;
  } else {
    if (b == 0) return ~T{};
    return is_negative(b) && b == ~T{} ? -a : a / b;
  }
}

/// The remainder with the sign of `a`. An integer modulo 0 is itself.
template <std::integral T>
JUMAR_LANE T fmod(T a, T b) {
  return a - trunc_divide(a, b) * b;
}
/// Gives up, with a NaN, where the quotient has more digits than a `T`.
template <std::floating_point T>
JUMAR_LANE T fmod(T a, T b) {
  const T quotient = std::trunc(std::abs(a / b));
  const T rest = std::fma(-quotient, std::abs(b), std::abs(a));
  const T size = rest < 0 ? rest + std::abs(b) : rest;  // The division may have rounded up.
  return quotient < 1 / std::numeric_limits<T>::epsilon() ? std::copysign(size, a) : kNan;
}
inline long double fmod(long double a, long double b) {
  return std::fmod(static_cast<double>(a), static_cast<double>(b));
}

/// Whether rounding a quotient down differs from truncating it.
template <typename T>
JUMAR_LANE bool falls_short(T rest, T b) {
  const T toward = is_negative(b) ? rest : b == 0 ? 0 : -rest;
  return std::is_signed_v<T> && toward > 0;
}

/// The remainder with the sign of `b`.
template <typename T>
JUMAR_LANE T remainder(T a, T b) {
  const T rest = fmod(a, b);
  return falls_short(rest, b) ? rest + b : rest;
}

/// Python's `//`: it goes by the exact remainder, and not by the rounded quotient.
template <typename T>
JUMAR_LANE T floor_divide(T a, T b) {
  const T rest = fmod(a, b);
  const T step = falls_short(rest, b) ? 1 : 0;
  if constexpr (std::floating_point<T>) {
    const T quotient = std::nearbyint((a - rest) / b) - step;
    return b == 0 ? a / b : quotient == 0 ? std::copysign(T{}, a / b) : quotient;
  } else {
    return trunc_divide(a, b) - step;
  }
}

/// The neighbours of a float are those of its bits.
template <std::floating_point T>
JUMAR_LANE T nextafter(T from, T toward) {
  const auto bits = std::bit_cast<Bits<T>>(from);
  const T outward = from < 0 ? from - toward : toward - from;
  const T next = std::bit_cast<T>(outward > 0 ? bits + 1 : bits - 1);
  const T moved = from == 0 ? std::copysign(std::numeric_limits<T>::denorm_min(), toward) : next;
  return from == toward ? toward : std::isnan(outward) ? outward : moved;
}

/// With a negative exponent, the exact result truncated; 0 to such a power is 0.
template <std::integral T>
JUMAR_LANE T pow(T base, T exponent) {
  if (is_negative(exponent) && abs(base) != 1) return 0;
  T result = 1;
  for (auto rest = static_cast<Bits<T>>(exponent); rest != 0; rest /= 2, base *= base) {
    if (rest % 2 != 0) result *= base;
  }
  return result;
}

/// A negative or too long shift moves every bit out.
template <std::integral T>
JUMAR_LANE T shift_left(T x, T by) {
  constexpr Bits<T> kLast = 8 * sizeof(T) - 1;
  return static_cast<Bits<T>>(by) > kLast ? 0 : x << (by & kLast);
}
template <std::integral T>
JUMAR_LANE T shift_right(T x, T by) {
  constexpr Bits<T> kLast = 8 * sizeof(T) - 1;
  return static_cast<Bits<T>>(by) > kLast ? (is_negative(x) ? -1 : 0) : x >> (by & kLast);
}

}  // namespace jumar::ops::math
