// Compiled once for each of Highway's targets. No result depends on the target.
#include "aicore/units/vector/series.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "aicore/units/vector/convert.h"
#include "aicore/units/vector/neon.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "aicore/units/vector/series.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace jumar::vec::HWY_NAMESPACE {
namespace {

constexpr double kRounder = 0x1.8p52;  // leaves an integer in the low bits of a sum

/// Each is within `kError` of the truth, relatively, or gives a NaN.
struct Series {
  static constexpr double kError = 0x1p-37;

  /// 2^k times the Taylor series of what is left. Beyond the clamp no float can tell.
  static HWY_INLINE double exp(double value) {
    const double x = value > 700 ? 700 : value < -700 ? -700 : value;
    const double shifted = x * std::numbers::log2e + kRounder;
    const double r = x - (shifted - kRounder) * std::numbers::ln2;
    double sum = 1;
#pragma GCC unroll 10
    for (int term = 10; term > 0; --term) sum = 1 + sum * (r * (1.0 / term));
    return sum * std::bit_cast<double>((std::bit_cast<uint64_t>(shifted) + 1023) << 52);
  }

  /// k ln 2 plus the series of 2 artanh((m - 1) / (m + 1)), where the value is 2^k m.
  static HWY_INLINE double log(double value) {
    constexpr auto kLowest = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
    const auto bits = std::bit_cast<uint64_t>(value);
    const int32_t k = static_cast<int32_t>((bits - kLowest) >> 32) >> 20;
    const auto m = std::bit_cast<double>(bits - (static_cast<uint64_t>(k) << 52));
    const double s = (m - 1) / (m + 1);
    double sum = 0;
#pragma GCC unroll 8
    for (int term = 15; term > 0; term -= 2) sum = 1.0 / term + sum * (s * s);
    const double special = value == 0 ? -__builtin_inf() : value < 0 ? __builtin_nan("") : value;
    return value > 0 && value < __builtin_inf() ? k * std::numbers::ln2 + 2 * s * sum : special;
  }
  static HWY_INLINE double log2(double x) { return log(x) * std::numbers::log2e; }
  static HWY_INLINE double log10(double x) { return log(x) * std::numbers::log10e; }

  static HWY_INLINE double tanh(double x) {
    const double e = exp(2 * x);
    const double s = x * x;
    const double near_zero = x * (1 - s * (1.0 / 3 - s * (2.0 / 15 - s * (17.0 / 315))));
    return s < 0x1p-10 ? near_zero : (e - 1) / (e + 1);
  }

  /// sin(x + phase * pi), from the nearest zero. The first part of pi has 33 bits, so its multiples
  /// are exact.
  static HWY_INLINE double wave(double x, double phase) {
    const double shifted = (x * std::numbers::inv_pi + phase) + kRounder;
    const double turns = (shifted - kRounder) - phase;
    const double r = (x - turns * 0x1.921fb544p1) - turns * 0x1.0b4611a626331p-33;
    double sum = 1;
#pragma GCC unroll 9
    for (int term = 18; term > 0; term -= 2) sum = 1 - sum * (r * r * (1.0 / (term * (term + 1))));
    const uint64_t sign = std::bit_cast<uint64_t>(shifted) << 63;
    return x * x < 1e10 ? std::bit_cast<double>(std::bit_cast<uint64_t>(r * sum) ^ sign)
                        : __builtin_nan("");
  }
  static HWY_INLINE double sin(double x) { return wave(x, 0); }
  static HWY_INLINE double cos(double x) { return wave(x, 0.5); }
};

struct Library {
  static double exp(double x) { return std::exp(x); }
  static double log2(double x) { return std::log2(x); }
  static double log10(double x) { return std::log10(x); }
  static double tanh(double x) { return std::tanh(x); }
  static double sin(double x) { return std::sin(x); }
  static double cos(double x) { return std::cos(x); }
};

template <typename Math>
HWY_INLINE double sigmoid(Math math, double x) {
  return 1 / (1 + math.exp(-x));
}

/// The approximation by tanh.
template <typename Math>
HWY_INLINE double gelu(Math math, double x) {
  constexpr double kScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return x * sigmoid(math, kScale * (x + 0.044715 * x * x * x));
}

/// Gives the floats that the C library would. The series decides a lane if its error cannot change
/// the rounding, which leaves about one in four thousand to the library.
template <typename Formula>
HWY_INLINE void rounded(float* dst, const float* a, const float* b, size_t count, Formula formula) {
  float results[kChunk];
  uint32_t doubts = 0;
#pragma omp simd reduction(+ : doubts)
  for (size_t i = 0; i < count; ++i) {
    const double estimate = formula(Series(), a[i], b[i]);
    const auto low = static_cast<float>(estimate * (1 - Series::kError));
    const auto high = static_cast<float>(estimate * (1 + Series::kError));
    const bool sure = high - low == 0;  // not so for an infinity
    results[i] = sure ? low : __builtin_nanf("");
    doubts += sure ? 0 : 1;
  }
  for (size_t i = 0; doubts != 0; ++i) {
    if (!std::isnan(results[i])) continue;
    results[i] = static_cast<float>(formula(Library(), a[i], b[i]));
    --doubts;
  }
  std::memcpy(dst, results, count * sizeof(float));
}

}  // namespace

#define JUMAR_ROUNDED(...)                                                         \
  return rounded(dst, a, b, count,                                                 \
                 [factor](auto math, double x, [[maybe_unused]] double y) HWY_ATTR \
                 __attribute__((always_inline)) {                                  \
                   static_cast<void>(factor);                                      \
                   return __VA_ARGS__;                                             \
                 })

void series_op(Op op, float* dst, const float* a, const float* b, float factor, size_t count) {
  switch (op) {
    // NOLINTNEXTLINE(bugprone-branch-clone): it does not look inside an OpenMP loop
    case Op::kExp:
#pragma omp simd
      for (size_t i = 0; i < count; ++i) dst[i] = static_cast<float>(Series::exp(a[i]));
      return;
    case Op::kLn:
#pragma omp simd
      for (size_t i = 0; i < count; ++i) dst[i] = static_cast<float>(Series::log(a[i]));
      return;
    case Op::kLog2: JUMAR_ROUNDED(math.log2(x));
    case Op::kLog10: JUMAR_ROUNDED(math.log10(x));
    case Op::kSin: JUMAR_ROUNDED(math.sin(x));
    case Op::kCos: JUMAR_ROUNDED(math.cos(x));
    case Op::kTanh: JUMAR_ROUNDED(math.tanh(x));
    case Op::kSigmoid: JUMAR_ROUNDED(sigmoid(math, x));
    case Op::kSilu: JUMAR_ROUNDED(x * sigmoid(math, x));
    case Op::kSwish: JUMAR_ROUNDED(x * sigmoid(math, x * y));
    case Op::kGelu: JUMAR_ROUNDED(gelu(math, x));
    case Op::kFasterGelu: JUMAR_ROUNDED(x * sigmoid(math, 1.702 * x));
    case Op::kGeGlu: JUMAR_ROUNDED(x * gelu(math, y));
    case Op::kSwiGlu: JUMAR_ROUNDED(x * y * sigmoid(math, y * factor));
    default: HWY_ASSERT(false);
  }
}

#undef JUMAR_ROUNDED

}  // namespace jumar::vec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace jumar::vec {

HWY_EXPORT(series_op);

void compute_series(Op op, float* dst, const float* a, const float* b, float factor, size_t count) {
  HWY_DYNAMIC_DISPATCH(series_op)(op, dst, a, b, factor, count);
}

}  // namespace jumar::vec
#endif
