#include "core/soc.h"

#include <vector>

#include "core/error.h"
#include "core/text.h"

namespace jumar {
namespace {

using enum SocFamily;
constexpr int64_t kKiB = 1 << 10;
constexpr int64_t kMiB = 1 << 20;
constexpr int64_t kGiB = 1 << 30;

constexpr Soc kSocs[] = {
    {"Ascend910B1", a2, 48, 1850, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910B2", a2, 48, 1800, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910B3", a2, 40, 1800, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910B4", a2, 40, 1500, 192 * kKiB, 96 * kMiB, 32 * kGiB},
    {"Ascend910_9391", a3, 48, 1850, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9392", a3, 48, 1850, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9381", a3, 48, 1800, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9382", a3, 48, 1800, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9372", a3, 40, 1800, 192 * kKiB, 192 * kMiB, 64 * kGiB},
    {"Ascend910_9362", a3, 40, 1500, 192 * kKiB, 168 * kMiB, 64 * kGiB},
    {"Ascend310P3", ascend310p, 8, 1060, 256 * kKiB, 16 * kMiB, 24 * kGiB},
    {"Ascend310P1", ascend310p, 10, 1060, 256 * kKiB, 16 * kMiB, 24 * kGiB},
    {"Ascend310B1", ascend310b, 1, 1224, 248 * kKiB, 4 * kMiB, 12 * kGiB},
    {"Ascend310B4", ascend310b, 1, 500, 248 * kKiB, 4 * kMiB, 12 * kGiB},
    {"Ascend910A", ascend910, 32, 1000, 256 * kKiB, 32 * kMiB, 32 * kGiB},
};

struct Family {
  std::string_view build_name;
  int cce_aicore;
  int npu_arch;
};

/// In the order of `SocFamily`.
constexpr Family kFamilies[] = {
    {"ascend310p", 200, 2002}, {"ascend310b", 300, 3002},   {"ascend910", 100, 1001},
    {"ascend910b", 220, 2201}, {"ascend910_93", 220, 2201},
};

bool spells(std::string_view text, std::string_view name) {
  return equal_ignoring_case(text, name) ||
         equal_ignoring_case(text, name.substr(std::string_view("Ascend").size()));
}

}  // namespace

std::string_view Soc::build_name() const { return kFamilies[static_cast<int>(family)].build_name; }
int Soc::cce_aicore() const { return kFamilies[static_cast<int>(family)].cce_aicore; }
int Soc::npu_arch() const { return kFamilies[static_cast<int>(family)].npu_arch; }

std::span<const Soc> all_socs() { return kSocs; }

const Soc& soc_named(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Soc& soc : kSocs) {
    if (spells(name, soc.name) || spells(name, soc.build_name())) return soc;
    names.emplace_back(soc.name);
  }
  fail("there is no SoC named '{}'; choose {}", name, list_choices(names));
}

}  // namespace jumar
