// The chips that jumar can stand in for.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace jumar {

enum class SocFamily : uint8_t {
  ascend310p,
  ascend310b,
  ascend910,  ///< The Atlas training series: a name for host programs, with no simulator profile.
  a2,
  a3,
};

struct Soc {
  const char* name;  ///< As `aclrtGetSocName` gives it.
  SocFamily family;
  int cores;  ///< Vector cores, or combined AI Cores where the two kinds are not separate.
  int megahertz;
  int64_t ub_bytes;
  int64_t l2_bytes;
  int64_t memory_bytes;

  /// The name that `AddConfig` uses, such as "ascend910b".
  std::string_view build_name() const;
  int cce_aicore() const;  ///< The value of `__CCE_AICORE__`.
  int npu_arch() const;    ///< The value of `__NPU_ARCH__`.
  bool has_bfloat16() const {
    return family != SocFamily::ascend310p && family != SocFamily::ascend910;
  }
};

/// Every SoC; the first is the default.
std::span<const Soc> all_socs();

/// By full name or build name, in any letter case, with or without "Ascend" in front.
const Soc& soc_named(std::string_view name);

}  // namespace jumar
