#include "ops/compute/functions.h"

namespace jumar::ops::math {

long double erfinv(long double given) {
  const auto x = static_cast<double>(given);
  const double a = std::abs(x);
  if (!(a < 1)) return a == 1 ? x * HUGE_VAL : kNan;
  // Newton's method: on erf near 0, and in the tail on ln erfc, which is nearly a parabola.
  double y = a < 0.5 ? a : std::sqrt(-std::log1p(-a));
  for (int step = 0; step < 6; ++step) {
    const double slope = 2 * std::numbers::inv_sqrtpi * std::exp(-y * y);
    const double tail = std::erfc(y);
    y += (a < 0.5 ? a - std::erf(y) : tail * std::log(tail / (1 - a))) / slope;
  }
  return std::copysign(y, x);
}

// std::lgamma keeps the sign in a global, which threads would race for.
double lgamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

}  // namespace jumar::ops::math
