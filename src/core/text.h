#pragma once

#include <span>
#include <string>
#include <string_view>

namespace jumar {

/// Compares ASCII letters without regard to case.
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// "a, b or c".
std::string list_choices(std::span<const std::string_view> choices);

}  // namespace jumar
