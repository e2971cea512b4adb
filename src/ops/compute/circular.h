// Circular and hyperbolic functions, on one lane.
#pragma once

#include "ops/compute/exponentials.h"

namespace jumar::ops::math {

/// (sin(r) / r - 1) / z and cos(r), where z is r^2 and |r| is at most pi / 4.
JUMAR_LANE float sine_series(float z) {
  return polynomial(z, -0.16666655F, 8.332176e-3F, -1.9516975e-4F);
}
JUMAR_LANE double sine_series(double z) {
  return polynomial(z, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
                    1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000);
}
JUMAR_LANE float cosine_series(float z) {
  return polynomial(z, 1.0F, -0.5F, 4.1666623e-2F, -1.388676e-3F, 2.4390041e-5F);
}
JUMAR_LANE double cosine_series(double z) {
  return polynomial(z, 1.0, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
                    1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000);
}

/// x = quarters * pi / 2 + a rest, whose sine and cosine these are.
template <Real T>
struct Angle {
  JUMAR_LANE explicit Angle(T x) {
    const T rounded = std::fma(x, 2 * std::numbers::inv_pi_v<T>, kRounder<T>);
    const T n = kRounder<T> - rounded;
    // Three parts of pi / 2.
    T rest = std::fma(n, std::numbers::pi_v<T> / 2, x);
    rest = std::fma(n, by_width<T>(-0x1.777a5cp-25, 0x1.1a62633145c07p-54), rest);
    rest = std::fma(n, by_width<T>(-0x1.ee59dap-50, -0x1.f1976b7ed8fbcp-110), rest);
    const T r = std::abs(x) < by_width<T>(0x1p17, 0x1p20) ? rest : kNan;
    quarters = std::bit_cast<Bits<T>>(rounded);
    sine = x == 0 ? x : r + r * (r * r) * sine_series(r * r);
    cosine = cosine_series(r * r);
  }
  JUMAR_LANE T sine_after(Bits<T> more) const {
    const T size = ((quarters + more) & 1) != 0 ? cosine : sine;
    return ((quarters + more) & 2) != 0 ? -size : size;
  }

  Bits<T> quarters;
  T sine, cosine;
};

template <Real T>
JUMAR_LANE T sin(T x) {
  return Angle(x).sine_after(0);
}
template <Real T>
JUMAR_LANE T cos(T x) {
  return Angle(x).sine_after(1);
}
template <Real T>
JUMAR_LANE T tan(T x) {
  const Angle angle(x);
  return angle.sine_after(0) / angle.sine_after(1);
}

/// For `t` in [0, 1].
JUMAR_LANE float small_atan(float t) {
  const float z = t * t;
  return t + t * z *
                 polynomial(z, -0.33333167F, 0.19994137F, -0.14214203F, 0.10678915F, -7.5805224e-2F,
                            4.3552868e-2F, -1.6580766e-2F, 2.9744846e-3F);
}
JUMAR_LANE double small_atan(double t) {
  const bool turned = t > std::numbers::sqrt2 - 1;  // By an eighth.
  const double u = turned ? (t - 1) / (t + 1) : t;
  const double series = polynomial(u * u, -0.3333333333333333, 0.1999999999999549,
                                   -0.1428571428466014, 0.11111111014741562, -0.09090904557214267,
                                   0.0769218270524632, -0.06664504610032648, 0.05858089538610203,
                                   -0.050851391487066376, 0.03922268882347632, -0.0191659065063043);
  return std::fma(u * u * u, series, u) + (turned ? std::numbers::pi / 4 : 0);
}

template <Real T>
JUMAR_LANE T atan2(T y, T x) {
  constexpr T kPi = std::numbers::pi_v<T>;
  const T across = std::abs(x);
  const T up = std::abs(y);
  const T low = small_atan((up > across ? across : up) / (up > across ? up : across));
  const T acute = up > across ? kPi / 2 - low : low;
  return std::copysign(x < 0 ? kPi - acute : acute, y);
}
template <Real T>
JUMAR_LANE T atan(T x) {
  return atan2(x, T{1});
}

/// (asin(s) / s - 1) / z, where z is s^2 and at most 1/4.
JUMAR_LANE float arcsine_series(float z) {
  return polynomial(z, 0.16666673F, 7.498855e-2F, 4.500138e-2F, 2.6554542e-2F, 3.8085025e-2F);
}
JUMAR_LANE double arcsine_series(double z) {
  return polynomial(z, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
                    0.030381944138531247, 0.02237217294214989, 0.017352392720869973,
                    0.013971212973552933, 0.011479177415184906, 0.01032281435018578,
                    0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
                    0.028757851367421566);
}
/// The arcsine of `a` up to 1/2, and beyond that half of its arccosine.
template <Real T>
JUMAR_LANE T small_arc(T a) {
  const T z = a > T{0.5} ? (1 - a) / 2 : a * a;
  const T s = a > T{0.5} ? std::sqrt(z) : a;
  return std::fma(s * z, arcsine_series(z), s);
}
template <Real T>
JUMAR_LANE T asin(T x) {
  const T arc = small_arc(std::abs(x));
  return std::copysign(std::abs(x) > T{0.5} ? std::numbers::pi_v<T> / 2 - 2 * arc : arc, x);
}
template <Real T>
JUMAR_LANE T acos(T x) {
  constexpr T kPi = std::numbers::pi_v<T>;
  const T arc = small_arc(std::abs(x));
  const T outer = x < 0 ? kPi - 2 * arc : 2 * arc;
  return std::abs(x) > T{0.5} ? outer : kPi / 2 - std::copysign(arc, x);
}

template <Real T>
JUMAR_LANE T sinh(T x) {
  const T e = expm1(std::abs(x));
  return std::copysign((e + e / (e + 1)) / 2, x);
}
template <Real T>
JUMAR_LANE T cosh(T x) {
  const T e = expm1(std::abs(x)) + 1;
  return (e + 1 / e) / 2;
}
template <Real T>
JUMAR_LANE T tanh(T x) {
  const T e = expm1(std::abs(x) > 20 ? 40 : 2 * std::abs(x));
  return std::copysign(e / (e + 2), x);
}
template <Real T>
JUMAR_LANE T asinh(T x) {
  return std::copysign(log1p(std::abs(x) + x * x / (1 + std::sqrt(1 + x * x))), x);
}
template <Real T>
JUMAR_LANE T acosh(T x) {
  return x < 1 ? kNan : log1p(x - 1 + std::sqrt((x - 1) * (x + 1)));
}
template <Real T>
JUMAR_LANE T atanh(T x) {
  return std::copysign(log1p(2 * std::abs(x) / (1 - std::abs(x))) / 2, x);
}

}  // namespace jumar::ops::math
