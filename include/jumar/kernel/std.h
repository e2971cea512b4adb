// The device has no standard library, so Ascend C brings this part of one.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "jumar/kernel/view.h"

namespace AscendC {

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;

template <typename T, typename... Types>
constexpr bool SupportType() {
  return (std::is_same_v<T, Types> || ...);
}

template <bool condition, typename T, typename U>
using Conditional = std::conditional<condition, T, U>;

template <typename T>
using PrimT = jumar::aicore::Same<T>;

namespace Std {

#define JUMAR_TEST(name) using std::is_##name, std::is_##name##_v;
#define JUMAR_TRANSFORM(name) using std::name, std::name##_t;
// clang-format off
JUMAR_TEST(array) JUMAR_TEST(base_of) JUMAR_TEST(const) JUMAR_TEST(convertible)
JUMAR_TEST(floating_point) JUMAR_TEST(integral) JUMAR_TEST(pointer) JUMAR_TEST(reference)
JUMAR_TEST(same) JUMAR_TEST(void)
JUMAR_TRANSFORM(add_const) JUMAR_TRANSFORM(add_cv) JUMAR_TRANSFORM(add_lvalue_reference)
JUMAR_TRANSFORM(add_pointer) JUMAR_TRANSFORM(add_rvalue_reference) JUMAR_TRANSFORM(add_volatile)
JUMAR_TRANSFORM(conditional) JUMAR_TRANSFORM(enable_if) JUMAR_TRANSFORM(remove_const)
JUMAR_TRANSFORM(remove_cv) JUMAR_TRANSFORM(remove_pointer) JUMAR_TRANSFORM(remove_reference)
JUMAR_TRANSFORM(remove_volatile) JUMAR_TRANSFORM(tuple_element)
#undef JUMAR_TEST
#undef JUMAR_TRANSFORM

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;
// clang-format on
using std::forward_as_tuple, std::get, std::make_tuple, std::tie, std::tuple;
using std::index_sequence, std::integer_sequence;
using std::make_index_sequence, std::make_integer_sequence;
using std::tuple_size, std::tuple_size_v;

template <std::size_t value>
using Int = integral_constant<std::size_t, value>;

template <typename T>
struct is_tuple : false_type {};
template <typename... Ts>
struct is_tuple<tuple<Ts...>> : true_type {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<T>::value;

template <typename T>
constexpr T min(T a, T b) {
  return b < a ? b : a;
}

template <typename T>
constexpr T max(T a, T b) {
  return a < b ? b : a;
}

}  // namespace Std
}  // namespace AscendC
