#include "core/simd.h"

#include <hwy/targets.h>

#include <atomic>

#include "core/error.h"
#include "core/options.h"
#include "core/text.h"

namespace jumar {
namespace {

struct Target {
  std::string_view name;
  int64_t bits;  ///< Highway gives better targets lower bits.
};

constexpr Target kTargets[] = {
    {"avx512", HWY_AVX3},
    {"avx2", HWY_AVX2},
    {"neon", HWY_NEON},
    {"scalar", HWY_EMU128 | HWY_SCALAR},
};

std::atomic<int64_t> disabled = 0;

int64_t available() {
  static const int64_t bits = hwy::SupportedTargets() & HWY_TARGETS;
  return bits;
}

}  // namespace

std::vector<std::string_view> simd_targets() {
  std::vector<std::string_view> names;
  for (const Target& target : kTargets) {
    if ((available() & target.bits) != 0) names.push_back(target.name);
  }
  return names;
}

std::string_view simd_target() {
  options();  // Applies JUMAR_SIMD.
  for (const Target& target : kTargets) {
    if ((available() & ~disabled & target.bits) != 0) return target.name;
  }
  return "scalar";
}

void limit_simd(std::string_view ceiling) {
  int64_t better = equal_ignoring_case(ceiling, "best") ? 0 : -1;
  for (const Target& target : kTargets) {
    if (equal_ignoring_case(ceiling, target.name)) better = (target.bits & -target.bits) - 1;
  }
  require(better >= 0, "'{}' is not best, avx512, avx2, neon or scalar", ceiling);
  disabled = better & available();
  hwy::DisableTargets(disabled);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace jumar
