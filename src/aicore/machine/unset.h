// Members and locals that a kernel never sets. The compiler starts each as a known pattern
// (toolchain/instrument.h), so they do the same on every run, and can be recognised.
#pragma once

#include <cstdint>
#include <cstring>

#include "aicore/machine/core.h"

namespace jumar::aicore {

/// GCC's pattern. Clang's is also a common bit mask, so it says nothing by itself.
inline constexpr uint64_t kUnsetPattern = 0xfefe'fefe'fefe'fefe;

/// Whether a variable holds the pattern. In fewer than 4 bytes it may well be data.
inline bool is_unset(const void* variable, size_t bytes) {
  return (bytes == 4 || bytes == 8) && std::memcmp(variable, &kUnsetPattern, bytes) == 0;
}

/// The running core's code at `code` is about to load such a variable. If the policy carries on,
/// it becomes 0, which is what the kernel's author has been getting from a device.
void warn_of_unset_variable(const void* variable, size_t bytes, void* code) noexcept;

/// Adds the likely cause to those of the core's findings that show a number made from the pattern.
void explain_unset_variables(Core& core);

}  // namespace jumar::aicore
