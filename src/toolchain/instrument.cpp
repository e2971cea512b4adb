#include "toolchain/instrument.h"

#include "core/options.h"
#include "toolchain/driver.h"

namespace jumar::toolchain {
namespace {

constexpr char kPatternFlag[] = "-ftrivial-auto-var-init=pattern";

}  // namespace

Command instrumenting_flags(const Unit& unit, bool is_clang,
                            FunctionRef<bool(const char*)> accepts) {
  Command flags;
  if (!options().coverage.empty() && unit.dialect != Dialect::plain) {
    // See report/coverage.h. Optimised code has no lines of its own to count.
    flags = {"-O0", is_clang ? "-fsanitize-coverage=bb,no-prune,trace-pc"
                             : "-fsanitize-coverage=trace-pc"};
  }
  if (unit.dialect == Dialect::op_host || options().check != CheckLevel::full) return flags;
  if (unit.dialect == Dialect::kernel && accepts(kPatternFlag)) {
    flags.emplace_back(kPatternFlag);
    // Else GCC drops the pattern before a constructor, gives a variable the value of the only path
    // that sets it, and loads ahead of a loop's conditions.
    if (!is_clang)
      flags.insert(flags.end(),
                   {"-flifetime-dse=1", "-fno-tree-fre", "-fno-tree-ccp", "-fno-tree-loop-im"});
  }
  // A real sanitizer cannot be combined with the borrowed one, and sees more anyway.
  if (is_sanitized(unit.flags.compile)) return flags;
  // The address sanitizer for operating systems, reduced to a call before each access.
  flags.insert(flags.end(), {"-fsanitize=kernel-address", "-U__SANITIZE_ADDRESS__",
                             "-DJUMAR_WATCHED", "-fno-plt"});
  for (const std::string setting :
       {"asan-instrumentation-with-call-threshold=0", "asan-stack=0", "asan-globals=0"}) {
    if (is_clang) flags.emplace_back("-mllvm");
    flags.push_back((is_clang ? "-" : "--param=") + setting);
  }
  return flags;
}

Command wrapping_flags() {
  Command flags;
  for (const std::string name : {"memcpy", "memmove", "memset", "fread", "fwrite", "exit", "_exit",
                                 "_Exit", "quick_exit", "__assert_fail", "__cxa_throw"}) {
    flags.push_back("-Wl,--wrap=" + name);
  }
  return flags;
}

}  // namespace jumar::toolchain
