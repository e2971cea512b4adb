// Elementary functions on one lane. Floats and doubles get polynomials that SIMD can follow, good
// to a few units in the last place. Outside its common range a function may give up with a NaN. The
// kernel then asks again with a long double, which goes to the C library.
#pragma once

#include "ops/compute/special.h"

namespace jumar::ops::math {

long double erfinv(long double given);
double lgamma(double x);

// clang-format off
#define JUMAR_RETRY(space, name)                         \
  template <std::same_as<long double>... T>              \
  long double name(T... x) { return space::name(static_cast<double>(x)...); }
JUMAR_RETRY(std, exp2)  JUMAR_RETRY(std, expm1) JUMAR_RETRY(std, pow)   JUMAR_RETRY(std, log)
JUMAR_RETRY(std, log2)  JUMAR_RETRY(std, log10) JUMAR_RETRY(std, log1p) JUMAR_RETRY(std, sin)
JUMAR_RETRY(std, cos)   JUMAR_RETRY(std, tan)   JUMAR_RETRY(std, atan2) JUMAR_RETRY(std, sinh)
JUMAR_RETRY(std, cosh)  JUMAR_RETRY(std, asinh) JUMAR_RETRY(std, acosh) JUMAR_RETRY(std, atanh)
JUMAR_RETRY(math, lgamma)
#undef JUMAR_RETRY
// clang-format on

}  // namespace jumar::ops::math
