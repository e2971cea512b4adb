// Exponentials, logarithms and powers, on one lane.
#pragma once

#include "ops/compute/series.h"

namespace jumar::ops::math {

/// (e^r - 1 - r) / r^2, for |r| up to half of ln 2.
JUMAR_LANE float exp_series(float r) {
  return polynomial(r, 0.5F, 0.16666543F, 4.166628e-2F, 8.366602e-3F, 1.3946475e-3F);
}
JUMAR_LANE double exp_series(double r) {
  return polynomial(r, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320,
                    1.0 / 362880, 1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800);
}

/// 2^exponent * (1 + fraction).
template <Real T>
struct Exponential {
  using Whole = std::make_signed_t<Bits<T>>;

  /// 2^n * e^r, where `rounded` is n + kRounder.
  JUMAR_LANE Exponential(T rounded, T r)
      : exponent(std::bit_cast<Whole>(rounded) - std::bit_cast<Whole>(kRounder<T>)),
        fraction(std::fma(r * r, exp_series(r), r)) {}

  JUMAR_LANE static Exponential of(T x) {
    const T rounded = std::fma(x, std::numbers::log2e_v<T>, kRounder<T>);
    const T n = rounded - kRounder<T>;
    return {rounded, std::fma(n, -kLn2<T>.low, std::fma(n, -kLn2<T>.high, x))};
  }
  JUMAR_LANE static T two_to(Whole n) {
    return std::bit_cast<T>((n + std::numeric_limits<T>::max_exponent - 1) << kFractionBits<T>);
  }
  /// In two steps, which reach the subnormals and infinity.
  JUMAR_LANE T scale(T x) const {
    return x * two_to(exponent >> 1) * two_to(exponent - (exponent >> 1));
  }
  JUMAR_LANE T value() const { return scale(1 + fraction); }

  Whole exponent;
  T fraction;
};

/// Never gives up.
template <Real T>
JUMAR_LANE T exp(T x) {
  constexpr T kLow = by_width<T>(-104, -746);
  constexpr T kHigh = by_width<T>(89, 710);
  // An underflow is slow on some CPUs, and masks are full of minus infinity.
  const T value = Exponential<T>::of(x < kLow ? 0 : x > kHigh ? kHigh : x).value();
  return x < kLow ? 0 : value;
}

template <Real T>
JUMAR_LANE T exp2(T x) {
  const T rounded = x + kRounder<T>;
  const Exponential<T> e(rounded, (x - (rounded - kRounder<T>)) * std::numbers::ln2_v<T>);
  return std::abs(x) < by_width<T>(200, 2000) ? e.value() : kNan;
}

template <Real T>
JUMAR_LANE T expm1(T x) {
  const auto e = Exponential<T>::of(x < -40 ? -40 : x);
  const T scale = Exponential<T>::two_to(e.exponent);
  return x > by_width<T>(88, 709) ? kNan : std::copysign(scale * e.fraction + (scale - 1), x);
}

/// (2 atanh(s) / s - 2) / z, where z is s^2.
JUMAR_LANE float log_series(float z) {
  return polynomial(z, 0.66666776F, 0.39977536F, 0.29871863F);
}
JUMAR_LANE double log_series(double z) {
  return polynomial(z, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15, 2.0 / 17,
                    2.0 / 19, 2.0 / 21);
}

/// x = 2^exponent * (1 + fraction), with the last factor between the square roots of 1/2 and 2.
template <Real T>
struct Logarithm {
  /// The exponent is NaN unless `x` is positive, finite and not subnormal.
  JUMAR_LANE explicit Logarithm(T x) {
    using Whole = std::make_signed_t<Bits<T>>;
    using Limits = std::numeric_limits<T>;
    const auto bits = std::bit_cast<Whole>(x);
    const Whole n = (bits - std::bit_cast<Whole>(std::numbers::sqrt2_v<T> / 2)) >> kFractionBits<T>;
    // AVX2 cannot convert an int64.
    const T whole = std::bit_cast<T>(std::bit_cast<Whole>(kRounder<T>) + n) - kRounder<T>;
    const T small = x <= Limits::max() ? whole : kNan;
    exponent = x >= Limits::min() ? small : kNan;
    fraction = std::bit_cast<T>(bits - (n << kFractionBits<T>)) - 1;
  }
  /// ln(1 + fraction), which is twice the area tangent of s.
  JUMAR_LANE T rest() const {
    const T s = fraction / (2 + fraction);
    const T z = s * s;
    return fraction - s * (fraction - z * log_series(z));
  }
  /// To the base in which 2 and e have these logarithms.
  JUMAR_LANE T value(Split<T> of_two, T of_e) const {
    return std::fma(exponent, of_two.high, std::fma(exponent, of_two.low, rest() * of_e));
  }

  T exponent, fraction;
};

template <Real T>
JUMAR_LANE T log(T x) {
  return Logarithm(x).value(kLn2<T>, 1);
}
template <Real T>
JUMAR_LANE T log2(T x) {
  return Logarithm(x).value({1, 0}, std::numbers::log2e_v<T>);
}
template <Real T>
JUMAR_LANE T log10(T x) {
  return Logarithm(x).value(kLog10Of2<T>, std::numbers::log10e_v<T>);
}
template <Real T>
JUMAR_LANE T log1p(T x) {
  const T sum = 1 + x;
  return std::copysign(log(sum) + (x - (sum - 1)) / sum, x);
}

/// A power whose magnitude is `size`.
template <Real T>
JUMAR_LANE T signed_power(T base, T exponent, T size) {
  const T odd = std::trunc(exponent) == exponent ? -size : kNan;
  return base > 0 || 2 * std::trunc(exponent / 2) == exponent ? size : odd;
}

/// The logarithm is a double's, since the exponent magnifies its error.
JUMAR_LANE float pow(float base, float exponent) {
  const Logarithm l(std::abs(base));
  const double s = l.fraction / (2.0 + l.fraction);
  const double series = polynomial(s * s, 2.0, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11);
  const double power = (l.exponent + s * series * std::numbers::log2e) * exponent;
  const float rounded = static_cast<float>(power) + kRounder<float>;
  const double rest = (power - (rounded - kRounder<float>)) * std::numbers::ln2;
  const Exponential<float> e(rounded, static_cast<float>(rest));
  return signed_power(base, exponent, std::abs(static_cast<float>(power)) < 200 ? e.value() : kNan);
}

/// With enough spare digits that a power which a double can hold comes out exactly.
JUMAR_LANE double pow(double base, double exponent) {
  using Wide = Split<double>;
  const Logarithm l(std::abs(base));
  const Wide below = Wide(2, 0) + Wide(l.fraction, 0);
  const double inverse = 1 / below.high;
  const double near = l.fraction * inverse;
  const Wide s(near, (std::fma(-near, below.high, l.fraction) - near * below.low) * inverse);
  const Wide z = s * s;
  const double far = polynomial(z.high, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13, 2.0 / 15,
                                2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25);
  const Wide series = Wide(2.0 / 3, 0x1p-53 / 3) + Wide(z.high * far, 0);
  const Wide logarithm = kLn2<double> * Wide(l.exponent, 0) + s * (Wide(2, 0) + z * series);
  const Wide power = logarithm * Wide(exponent, 0);

  const double rounded = std::fma(power.high, std::numbers::log2e, kRounder<double>);
  const double n = rounded - kRounder<double>;
  const double r = std::fma(n, -kLn2<double>.high, power.high);
  const double tiny = std::fma(n, -kLn2<double>.low, power.low);
  const Wide sum = Wide(1, 0) + Wide(r, r * r * exp_series(r));
  const double size =
      Exponential(rounded, r).scale(sum.high + std::fma(sum.high + sum.low, tiny, sum.low));
  return signed_power(base, exponent, std::abs(power.high) < 1400 ? size : kNan);
}

}  // namespace jumar::ops::math
