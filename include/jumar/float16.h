// Exact scalar conversions between float and the two 16-bit formats. Narrowing rounds to nearest
// even, overflows to infinity and keeps a NaN a NaN. Compiles as C++17.
#pragma once

#include <cstdint>

namespace jumar {

constexpr uint32_t bits_of(float value) { return __builtin_bit_cast(uint32_t, value); }
constexpr float float_of(uint32_t bits) { return __builtin_bit_cast(float, bits); }

constexpr float half_to_float(uint16_t bits) {
  const uint32_t sign = (bits & 0x8000U) << 16;
  const uint32_t magnitude = bits & 0x7FFFU;
  if (magnitude > 0x7C00) return float_of(sign | 0x7FC00000 | magnitude << 13);
  if (magnitude == 0x7C00) return float_of(sign | 0x7F800000);
  if (magnitude < 0x0400) return float_of(sign | bits_of(static_cast<float>(magnitude) * 0x1p-24F));
  return float_of(sign | ((magnitude << 13) + ((127 - 15) << 23)));
}

constexpr uint16_t float_to_half(float value) {
  const uint32_t sign = bits_of(value) >> 16 & 0x8000;
  const uint32_t magnitude = bits_of(value) & 0x7FFFFFFF;
  uint32_t result = 0x7C00;
  if (magnitude > 0x7F800000) {
    result = 0x7E00 | (magnitude >> 13 & 0x3FF);
  } else if (magnitude < bits_of(0x1p-14F)) {
    // The last place of 0.5f is the last place of a subnormal half, so the addition rounds for us.
    result = bits_of(float_of(magnitude) + 0.5F) - bits_of(0.5F);
  } else if (magnitude < bits_of(0x1p16F)) {
    result = (magnitude - ((127 - 15) << 23) + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  }
  return static_cast<uint16_t>(sign | result);
}

constexpr float bfloat16_to_float(uint16_t bits) { return float_of(uint32_t{bits} << 16); }

constexpr uint16_t float_to_bfloat16(float value) {
  const uint32_t bits = bits_of(value);
  if ((bits & 0x7FFFFFFF) > 0x7F800000) return static_cast<uint16_t>(bits >> 16 | 0x40);
  return static_cast<uint16_t>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

}  // namespace jumar
