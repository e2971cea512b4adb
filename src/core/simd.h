// Which of the compiled SIMD targets Highway dispatches to.
#pragma once

#include <string_view>
#include <vector>

namespace jumar {

/// The targets that are compiled in and that this CPU has, best first. The last is "scalar".
std::vector<std::string_view> simd_targets();

/// The target in use.
std::string_view simd_target();

/// Uses no target above `ceiling` from now on: avx512, avx2, neon or scalar, or "best" for no
/// limit.
void limit_simd(std::string_view ceiling);

}  // namespace jumar
