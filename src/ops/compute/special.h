// Error and gamma functions, on one lane.
#pragma once

#include "ops/compute/circular.h"

namespace jumar::ops::math {

/// erfc(a) * e^(a^2), from 0 until erfc(a) underflows.
JUMAR_LANE float scaled_erfc(float a) {
  const float t = 2 / (2 + a);
  return t * polynomial(t - 0.5F, 0.51079136F, 0.6871609F, 0.55894303F, 0.14574361F, -0.17202254F,
                        -0.10296338F, 9.737358e-2F, 4.648658e-2F, -6.773224e-2F, 1.1982981e-2F);
}
JUMAR_LANE double scaled_erfc(double a) {
  const double t = 2 / (2 + a);
  return t * polynomial(t - 0.5, 0.5107913526210115, 0.6871606844138107, 0.5589441851120946,
                        0.14576892602743632, -0.17208529511238, -0.10366696107190032,
                        0.09889958556769311, 0.05358694718566276, -0.08487339287186418,
                        -0.008799057025038314, 0.07396856522704937, -0.03496917008350221,
                        -0.04442524638943461, 0.06604138501825842, -0.00933100085197494,
                        -0.059792065748905165, 0.06658658910267241, 0.00036737739101578757,
                        -0.0810261998810689, 0.08377722298479302, 0.02431646445733161,
                        -0.11728362956283035, 0.05034319285595209, 0.06254623398611558,
                        -0.04923445966829605);
}

/// erf(a) / a, where z is a^2 and at most 1.
JUMAR_LANE float erf_series(float z) {
  return polynomial(z, 1.1283791F, -0.37612626F, 0.112835854F, -2.6853811e-2F, 5.1883273e-3F,
                    -8.0101914e-4F, 7.8538535e-5F);
}
JUMAR_LANE double erf_series(double z) {
  return polynomial(z, 1.1283791670955126, -0.37612638903183543, 0.11283791670945006,
                    -0.02686617064323777, 0.0052239776071164225, -0.0008548325975389692,
                    0.00012055294904839707, -1.492473690741966e-05, 1.6447424703317362e-06,
                    -1.6208483801871705e-07, 1.3720064546777686e-08, -7.795898827002142e-10);
}

template <Real T>
JUMAR_LANE T erfc(T x) {
  constexpr T kEnd = by_width<T>(10.5, 27.5);
  const T a = std::abs(x) > kEnd ? kEnd : std::abs(x);
  const T square = a * a;
  const T scaled = scaled_erfc(a);
  const T tail = (scaled - scaled * std::fma(a, a, -square)) * exp(-square);
  return x < 0 ? 2 - tail : tail;
}
template <Real T>
JUMAR_LANE T erf(T x) {
  const T a = std::abs(x) > 6 ? 6 : std::abs(x);
  const T far = 1 - scaled_erfc(a) * Exponential<T>::of(-a * a).value();
  return std::copysign(a < 1 ? a * erf_series(a * a) : far, x);
}

/// The share of a normal distribution below `x`. For a float it is quicker than erfc, because only
/// its absolute error is small: from 6 deviations on it is 0 or 1.
JUMAR_LANE float normal_below(float x) {
  const float a = std::abs(x) > 6 ? 6 : std::abs(x);
  const auto e = Exponential<float>::of(
      polynomial(a, -0.6931469F, -0.79789877F, -0.31820384F, -3.6636613e-2F, 5.2068685e-3F,
                 -2.9847995e-4F, -5.873625e-5F, 1.5932928e-5F, -1.5662603e-6F, 5.9181783e-8F));
  const float tail = a == 6 ? 0 : (1 + e.fraction) * Exponential<float>::two_to(e.exponent);
  return x < 0 ? tail : 1 - tail;
}
JUMAR_LANE double normal_below(double x) { return erfc(x * (-std::numbers::sqrt2 / 2)) / 2; }

JUMAR_LANE float erfinv(float x) {
  const float w = -log((1 - x) * (1 + x));
  const float near =
      polynomial(w - 2.5F, 1.5014094F, 0.24664073F, -4.1777077e-3F, -1.2537076e-3F, 2.1860217e-4F,
                 -4.3967766e-6F, -3.5288556e-6F, 3.437266e-7F, 2.8534455e-8F);
  const float far =
      polynomial(w - 10, 2.9957461F, 0.15878174F, -3.807525e-3F, 1.7143348e-4F, -8.3546e-6F,
                 3.073276e-7F, 6.3119665e-9F, -4.3074797e-9F, 6.736531e-10F, -3.907719e-11F);
  return x * (w < 5 ? near : far);
}
/// Gives up within 0.0005 of 1.
JUMAR_LANE double erfinv(double x) {
  const double w = -log((1 - x) * (1 + x));
  const double ratio = polynomial(
      w - 3.5, 1.742829922065944, 0.2353584092078787, -0.0067170665876730784,
      -0.00048128346332026615, 0.00015856231501912301, -1.579845366622388e-05,
      -3.823684570997272e-07, 3.2168219605125823e-07, -3.6872305599167756e-08,
      -7.043999295541319e-10, 7.447503281339439e-10, -8.61152759690197e-11, -1.9204804481978854e-12,
      1.7994213840344495e-12, -2.0330269566152328e-13, -5.594174153149001e-15,
      4.459192981127474e-15, -5.019356965853051e-16, -1.791762611509424e-17, 1.2676475731015473e-17,
      -1.1246032055614048e-18, -1.404671852946284e-19, 2.774647987477094e-20, 5.769062707336706e-22,
      -2.4398127312804498e-22);
  return w < 7 ? x * ratio : kNan;
}

// Both gamma functions compute in double, reflect a negative argument, and step up to where
// Stirling's series is good to the last digits.

JUMAR_LANE float lgamma(float given) {
  constexpr double kPi = std::numbers::pi;
  const double x = given;
  const double z = std::abs(x);
  const double ends = z * (z + 7);  // The eight steps, in pairs from the outside in.
  const double steps = ends * (ends + 6) * (ends + 10) * (ends + 12);
  const double inverse = 1 / (z + 8);
  const double series = polynomial(inverse * inverse, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680,
                                   1.0 / 1188, -691.0 / 360360, 1.0 / 156);
  constexpr double kOffset = 0.4189385332046727;  // (ln(2 pi) - 1) / 2
  const double far = std::fma(z + 7.5, log(z + 8) - 1, std::fma(inverse, series, kOffset));
  const double third = (z - std::nearbyint(z)) * (kPi / 3);  // The series reaches no further.
  const double small = std::fma(third * third * third, sine_series(third * third), third);
  const double sine = std::abs(small * (3 - 4 * small * small));
  const double size = far - log(x < 0 ? steps * kPi / (z * sine) : steps);
  return static_cast<float>((x - 1) * (x - 2) == 0 ? 0 : x < 0 ? -size : size);
}

template <Real T>
JUMAR_LANE T digamma(T given) {
  constexpr double kPi = std::numbers::pi;
  const double x = given;
  const double z = x < 0 ? 1 - x : x;
  const auto three = [](double first) { return 1 / first + 1 / (first + 1) + 1 / (first + 2); };
  const double steps = three(z + 9) + three(z + 6) + three(z + 3) + three(z);
  const double inverse = 1 / (z + 12);
  // The coefficients are Bernoulli numbers B(2n) over 2n.
  const double series = polynomial(inverse * inverse, 1.0 / 12, -1.0 / 120, 1.0 / 252, -1.0 / 240,
                                   1.0 / 132, -691.0 / 32760);
  const double direct = log(z + 12) - inverse * (0.5 + inverse * series) - steps;
  const double rest = x - std::nearbyint(x);
  const double reflected = rest == 0 ? kNan : direct - kPi / tan(kPi * rest);
  return static_cast<T>(x < 0 ? reflected : x == HUGE_VAL ? x : direct);
}

}  // namespace jumar::ops::math
