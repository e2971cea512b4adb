#include "core/dtype.h"

#include <utility>
#include <vector>

#include "core/text.h"

namespace jumar {
namespace {

using enum DType;
constexpr std::pair<DType, std::string_view> kNames[] = {
    {float32, "float32"}, {float16, "float16"},     {bfloat16, "bfloat16"},
    {float64, "float64"}, {int8, "int8"},           {uint8, "uint8"},
    {int16, "int16"},     {uint16, "uint16"},       {int32, "int32"},
    {uint32, "uint32"},   {int64, "int64"},         {uint64, "uint64"},
    {boolean, "bool"},    {complex64, "complex64"}, {complex128, "complex128"},
};

}  // namespace

std::string_view to_string(DType dtype) {
  for (const auto& [candidate, name] : kNames) {
    if (candidate == dtype) return name;
  }
  return "an unknown dtype";
}

std::optional<DType> dtype_named(std::string_view name) {
  for (const auto& [dtype, candidate] : kNames) {
    if (candidate == name) return dtype;
  }
  return std::nullopt;
}

std::optional<DType> dtype_numbered(int code) {
  for (const auto& [dtype, name] : kNames) {
    if (static_cast<int>(dtype) == code) return dtype;
  }
  return std::nullopt;
}

std::string to_string(DTypeSet set) {
  std::vector<std::string_view> names;
  for (const auto& [dtype, name] : kNames) {
    if (set.contains(dtype)) names.push_back(name);
  }
  return list_choices(names);
}

}  // namespace jumar
