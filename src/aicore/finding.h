// What the simulator and the checker say about a kernel.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ascendc/core/view.h"

namespace jumar::aicore {

enum class Fault : uint8_t {
  kGmOutOfBounds,
  kUbOutOfBounds,
  kUbOverflow,
  kMisaligned,
  kUninitializedRead,
  kQueueMisuse,
  kUseAfterFree,
  kPipeRace,
  kCoreRace,
  kDeadlock,
  kBadParameter,
  kUnsupported,  // the SoC lacks it, or jumar does
  kAssertion,
};

/// The class as a report spells it: "pipe-race".
std::string_view name_of(Fault fault);

/// A remark on a finding: the other party if it has a line, else the usual mend.
struct Note {
  Loc loc;
  std::string text;
};

struct Finding {
  Fault fault = Fault::kBadParameter;
  Loc loc;
  std::string message;
  std::vector<Note> notes;
  bool warning = false;
};

/// Records a finding against the running core, which goes on.
void report(Finding finding);

/// Records a finding and ends the running core by unwinding its stack.
[[noreturn]] void stop(Finding finding);
[[noreturn]] void stop(Fault fault, Loc loc, std::string message, std::string mend = {});

/// "`what` is not available on Ascend310P3".
[[noreturn]] void soc_lacks(std::string_view what, Loc loc);

/// "jumar does not implement `what`".
[[noreturn]] void not_implemented(std::string_view what, Loc loc);

}  // namespace jumar::aicore
