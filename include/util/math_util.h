// Integer rounding for tiling. None of these divides by zero: the dividend comes back instead, and
// rounding to a multiple of zero gives zero.
#pragma once

namespace Ops::Base {

template <class T>
constexpr T FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <class T>
constexpr T CeilDiv(T value, T divisor) {
  if (divisor == 0) return value;
  const bool rounds_up = value % divisor != 0 && (value > 0) == (divisor > 0);
  return value / divisor + (rounds_up ? 1 : 0);
}

template <class T>
constexpr T FloorAlign(T value, T unit) {
  return FloorDiv(value, unit) * unit;
}

template <class T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

}  // namespace Ops::Base
