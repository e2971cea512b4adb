// Makes the record of an elementwise operator from a formula on single lanes.
#pragma once

#include <tuple>

#include "ops/compute/lanes.h"
#include "ops/compute/short_floats.h"
#include "ops/table/operator.h"

namespace jumar::ops {

inline constexpr DTypeSet kShortLanes =
    kShortFloats | DTypeSet{DType::int8, DType::uint8, DType::int16};

inline constexpr Domain kAnyType{kAllTypes, {}, false, kShortLanes};
inline constexpr Domain kNumbers{kRealTypes | kComplexTypes, {}, false, kShortLanes};
inline constexpr Domain kOrdered{kOrderedTypes, {}, false, kShortLanes};
inline constexpr Domain kReals{kRealTypes, {}, false, kShortFloats};
inline constexpr Domain kFloats{kFloatTypes};
inline constexpr Domain kAsFloats{kFloatTypes, kBooleanTypes | kIntegerTypes};
inline constexpr Domain kIntegers{kIntegerTypes};

/// Broadcasts, promotes the operands, and refuses a dtype outside the formula's domain.
Plan plan_elementwise(const Operator& op, std::span<const Value> arguments);

/// What a formula sees of an element: a Boolean is a bool.
template <typename T>
[[gnu::always_inline]] inline auto lane_at(const void* lanes, int64_t i) {
  if constexpr (std::is_same_v<T, Boolean>) {
    return static_cast<const uint8_t*>(lanes)[i] != 0;
  } else {
    return static_cast<const T*>(lanes)[i];
  }
}

template <typename Function, typename Out, typename T, size_t... N>
void map_lanes(const void* const* inputs, void* results, int64_t count) {
  auto* out = static_cast<std::conditional_t<std::is_same_v<Out, bool>, uint8_t, Out>*>(results);
  const auto loop = [=] {
    [=](const auto*... in) {
      // With a temporary inside the loop, GCC takes at most 16 lanes at a time, even of bytes.
      constexpr Function kFunction{};
#pragma omp simd
      for (int64_t i = 0; i < count; ++i)
        out[i] = static_cast<Out>(kFunction(lane_at<T>(in, i)...));
    }(inputs[N]...);
  };
  if constexpr (kIsComplex<T>) {
    loop();
  } else {
    vectorized(loop);
  }
}

/// `map_lanes` for a short float: see `Formula::fused`.
template <typename Function, typename Out, typename T, size_t... N>
void map_fused(unsigned floats, const void* const* inputs, void* results, int64_t count) {
  with_short_floats([=, in = std::array{inputs[N]...}]<typename Simd>(Simd) {
    for (int64_t first = 0; first < count; first += Simd::kLanes) {
      float x[sizeof...(N)][Simd::kLanes];
      (Simd::template load<T>(in[N], (floats >> N & 1) != 0, first, x[N]), ...);
      std::conditional_t<std::is_same_v<Out, Boolean>, int32_t, float> y[Simd::kLanes];
#pragma omp simd
      for (int64_t i = 0; i < Simd::kLanes; ++i) y[i] = Function{}(x[N][i]...);
      Simd::store(y, static_cast<Out*>(results) + first);
    }
  });
}

/// A formula on one element, by way of the C library.
using Retry = long double (*)(std::span<const long double> inputs);

/// Runs `kernel`, and then `retry` for the elements where that gave up with a NaN.
void map_with_retry(decltype(Formula::kernel) kernel, Retry retry, size_t arity, DType lane,
                    const void* const* inputs, void* out, int64_t count);

template <typename Function, typename... Lanes>
constexpr size_t arity_of() {
  if constexpr (std::is_invocable_v<Function, Lanes...>) {
    return sizeof...(Lanes);
  } else {
    static_assert(sizeof...(Lanes) < kMaxInputs, "a formula takes one lane for each parameter");
    return arity_of<Function, Lanes..., std::tuple_element_t<0, std::tuple<Lanes...>>>();
  }
}

template <Domain D, typename Function>
struct Kernel {
  using Sample = std::conditional_t<D.dtypes.contains(DType::float32), float, int32_t>;
  static constexpr size_t kArity = arity_of<Function, Sample>();

  static void run(DType lane, const void* const* inputs, void* out, int64_t count) {
    visit_dtype<(D.dtypes & kLaneTypes) | (D.short_lanes & kIntegerTypes)>(
        lane, [&]<typename T>(T) {
          using Out = std::conditional_t<D.gives_bool || std::is_same_v<T, Boolean>, bool, T>;
          [&]<size_t... N>(std::index_sequence<N...>) {
            map_lanes<Function, Out, T, N...>(inputs, out, count);
          }(std::make_index_sequence<kArity>());
        });
  }
  static void run_fused(DType lane, unsigned floats, const void* const* inputs, void* out,
                        int64_t count) {
    if constexpr (D.dtypes.contains(DType::float16) && D.short_lanes.contains(DType::float16)) {
      visit_dtype<kShortFloats>(lane, [&]<typename T>(T) {
        using Out = std::conditional_t<D.gives_bool, Boolean, T>;
        [&]<size_t... N>(std::index_sequence<N...>) {
          map_fused<Function, Out, T, N...>(floats, inputs, out, count);
        }(std::make_index_sequence<kArity>());
      });
    }
  }
  static void run_with_retry(DType lane, const void* const* inputs, void* out, int64_t count) {
    const Retry retry = [](std::span<const long double> x) {
      return [&]<size_t... N>(std::index_sequence<N...>) {
        return Function{}(x[N]...);
      }(std::make_index_sequence<kArity>());
    };
    map_with_retry(run, retry, kArity, lane, inputs, out, count);
  }
};

/// `Function` takes one lane for each parameter, all of one type.
template <Domain D, typename Function>
Operator elementwise(std::string_view signature, Function, std::string_view graph,
                     std::string_view aclnn, Operator::Contract contract = plan_elementwise) {
  static constexpr Formula kFormula{D, Kernel<D, Function>::run, Kernel<D, Function>::run_fused};
  return {signature, contract, aclnn, graph, &kFormula};
}

/// `elementwise`, for a formula that may give up with a NaN.
template <Domain D, typename Function>
Operator approximated(std::string_view signature, Function, std::string_view graph,
                      std::string_view aclnn, Operator::Contract contract = plan_elementwise) {
  static constexpr Formula kFormula{D, Kernel<D, Function>::run_with_retry};
  return {signature, contract, aclnn, graph, &kFormula};
}

/// The plan of another operator, for a contract that only chooses among them. That one's parameters
/// must be the first of the caller's.
Plan plan_as(std::string_view name, std::span<const Value> arguments);

}  // namespace jumar::ops
