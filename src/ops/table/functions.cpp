// Elementary functions and activations. A record is: signature, formula, GE's spelling, aclnn's
// spellings.
#include "ops/compute/functions.h"

#include "ops/table/elementwise.h"
#include "ops/table/tables.h"

namespace jumar::ops {
namespace {

// For the functions that models apply to halves, and that cost little more than converting those.
constexpr Domain kQuick{kFloatTypes, kAsFloats.converts, false, kShortFloats};
constexpr Domain kActivation{kFloatTypes, {}, false, kShortFloats};

/// x times the sigmoid of y.
template <typename T>
JUMAR_LANE T gated(T x, T y) {
  return x / (1 + math::exp(-y));
}

template <typename T>
JUMAR_LANE T softplus(T x) {
  return (x > 0 ? x : 0) + math::log1p(math::exp(-std::abs(x)));
}

template <typename T>
JUMAR_LANE T hardsigmoid(T x) {
  return x <= -3 ? 0 : x >= 3 ? 1 : (x + 3) / 6;
}

/// The tanh form, in which (1 + tanh y) / 2 is the sigmoid of 2y.
template <typename T>
JUMAR_LANE T gelu_tanh(T x) {
  constexpr T kScale = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return gated(x, kScale * (x + static_cast<T>(0.044715) * x * x * x));
}

Plan plan_gelu_mode(const Operator&, std::span<const Value> arguments) {
  const int64_t mode = std::get<Number>(arguments[1]).integer();
  require(mode == 0 || mode == 1, "approximate is {}, but must be 0 (none) or 1 (tanh)", mode);
  return plan_as(mode == 0 ? "gelu" : "gelu_tanh", arguments);
}

}  // namespace

// clang-format off
std::vector<Operator> functions_table() {
  return {
    elementwise<kQuick>("sqrt(self)", [](auto x) { return std::sqrt(x); }, "Sqrt(x)", "sqrt.h: Inplace?Sqrt(self)"),
    elementwise<kQuick>("rsqrt(self)", [](auto x) { return 1 / std::sqrt(x); }, "Rsqrt(x)", "rsqrt.h: Inplace?Rsqrt(self)"),
    elementwise<kQuick>("exp(self)", [](auto x) { return math::exp(x); }, "Exp(x)", "exp.h: Inplace?Exp(self)"),
    approximated<kAsFloats>("exp2(self)", [](auto x) { return math::exp2(x); }, "", "exp2.h: Inplace?Exp2(self)"),
    approximated<kAsFloats>("expm1(self)", [](auto x) { return math::expm1(x); }, "Expm1(x)", "expm1.h: Inplace?Expm1(self)"),
    approximated<kAsFloats>("log(self)", [](auto x) { return math::log(x); }, "Log(x)", "log.h: Inplace?Log(self)"),
    approximated<kAsFloats>("log2(self)", [](auto x) { return math::log2(x); }, "", "log2.h: Inplace?Log2(self)"),
    approximated<kAsFloats>("log10(self)", [](auto x) { return math::log10(x); }, "", "log10.h: Inplace?Log10(self)"),
    approximated<kAsFloats>("log1p(self)", [](auto x) { return math::log1p(x); }, "Log1p(x)", "log1p.h: Inplace?Log1p(self)"),

    approximated<kAsFloats>("sin(self)", [](auto x) { return math::sin(x); }, "Sin(x)", "sin.h: Inplace?Sin(self)"),
    approximated<kAsFloats>("cos(self)", [](auto x) { return math::cos(x); }, "Cos(x)", "cos.h: Inplace?Cos(self)"),
    approximated<kAsFloats>("tan(self)", [](auto x) { return math::tan(x); }, "Tan(x)", "tan.h: Inplace?Tan(self)"),
    elementwise<kAsFloats>("asin(self)", [](auto x) { return math::asin(x); }, "Asin(x)", "asin.h: Inplace?Asin(self)"),
    elementwise<kAsFloats>("acos(self)", [](auto x) { return math::acos(x); }, "Acos(x)", "acos.h: Inplace?Acos(self)"),
    elementwise<kAsFloats>("atan(self)", [](auto x) { return math::atan(x); }, "Atan(x)", "atan.h: Inplace?Atan(self)"),
    approximated<kAsFloats>("atan2(self, other)", [](auto y, auto x) { return math::atan2(y, x); },
        "Atan2(x1, x2)", "atan2.h: Inplace?Atan2(self, other)"),
    approximated<kAsFloats>("sinh(self)", [](auto x) { return math::sinh(x); }, "Sinh(x)", "sinh.h: Inplace?Sinh(self)"),
    approximated<kAsFloats>("cosh(self)", [](auto x) { return math::cosh(x); }, "Cosh(x)", "cosh.h: Inplace?Cosh(self)"),
    elementwise<kAsFloats>("tanh(self)", [](auto x) { return math::tanh(x); }, "Tanh(x)", "tanh.h: Inplace?Tanh(self)"),
    approximated<kAsFloats>("asinh(self)", [](auto x) { return math::asinh(x); }, "Asinh(x)", "asinh.h: Inplace?Asinh(self)"),
    approximated<kAsFloats>("acosh(self)", [](auto x) { return math::acosh(x); }, "Acosh(x)", "acosh.h: Inplace?Acosh(self)"),
    approximated<kAsFloats>("atanh(self)", [](auto x) { return math::atanh(x); }, "Atanh(x)", "atanh.h: Inplace?Atanh(self)"),

    elementwise<kAsFloats>("erf(self)", [](auto x) { return math::erf(x); }, "Erf(x)", "erf.h: Inplace?Erf(self)"),
    elementwise<kAsFloats>("erfc(self)", [](auto x) { return math::erfc(x); }, "Erfc(x)", "erfc.h: Inplace?Erfc(self)"),
    approximated<kAsFloats>("erfinv(self)", [](auto x) { return math::erfinv(x); },
        "Erfinv(input_x)", "erfinv.h: Inplace?Erfinv(self)"),
    approximated<kAsFloats>("lgamma(self)", [](auto x) { return math::lgamma(x); }, "Lgamma(x)", ""),
    elementwise<kAsFloats>("digamma(self)", [](auto x) { return math::digamma(x); }, "Digamma(x)", ""),

    elementwise<kQuick>("sigmoid(self)", []<typename T>(T x) { return gated(T{1}, x); },
        "Sigmoid(x)", "sigmoid.h: Inplace?Sigmoid(self)"),
    elementwise<kReals>("relu(self)", [](auto x) { return math::is_negative(x) ? 0 : x; },
        "Relu(x)", "relu.h: Inplace?Relu(self)"),
    elementwise<kFloats>("leaky_relu(self, Scalar negative_slope=0.01)",
        [](auto x, auto slope) { return x > 0 ? x : x * slope; },
        "", "leaky_relu.h: Inplace?LeakyRelu(self, Scalar negative_slope)"),
    approximated<kFloats>("elu(self, Scalar alpha=1, Scalar scale=1, Scalar input_scale=1)",
        [](auto x, auto alpha, auto scale, auto input_scale) {
          const auto below = alpha * math::expm1(x * input_scale);
          return scale * (x > 0 ? x : below);
        }, "", "elu.h: Inplace?Elu(self, Scalar alpha, Scalar scale, Scalar input_scale)"),
    elementwise<kActivation>("gelu(self)", [](auto x) { return x * math::normal_below(x); },
        "", "gelu.h: Gelu(self)"),
    elementwise<kFloats>("gelu_tanh(self)", [](auto x) { return gelu_tanh(x); }, "", ""),
    {"gelu_mode(self, int approximate)", plan_gelu_mode, "gelu_v2.h: GeluV2(self, int64_t approximate)"},
    elementwise<kActivation>("silu(self)", [](auto x) { return gated(x, x); }, "", "silu.h: Silu(self)"),
    elementwise<kFloats>("softplus(self, Scalar beta=1, Scalar threshold=20)",
        [](auto x, auto beta, auto threshold) {
          const auto soft = softplus(x * beta) / beta;
          return x * beta > threshold ? x : soft;
        }, "Softplus(x)", "softplus.h: Softplus(self, Scalar beta, Scalar threshold)"),
    elementwise<kFloats>("hardsigmoid(self)", [](auto x) { return hardsigmoid(x); },
        "", "hardsigmoid.h: Inplace?Hardsigmoid(self)"),
    elementwise<kFloats>("hardswish(self)", [](auto x) { return x * hardsigmoid(x); },
        "", "hardswish.h: Inplace?Hardswish(self)"),
  };
}
// clang-format on

}  // namespace jumar::ops
