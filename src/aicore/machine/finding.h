// What the simulator and the checker say about a kernel.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "jumar/kernel/view.h"
#include "report/fault.h"

namespace jumar::aicore {

using report::Fault;

/// A remark on a finding: the other party if it has a line, else the usual mend.
struct Note {
  Loc loc;
  std::string text;
};

/// A finding in the form that is cheap to make while a core runs. When the launch ends, it becomes
/// a `report::Finding`.
struct Finding {
  Fault fault = Fault::kBadParameter;
  Loc loc{};  // no file: the line of `calls.front()`
  std::string message{};
  std::vector<Note> notes{};
  bool warning = false;
  std::vector<void*> calls{};  // code addresses, the innermost first; filled in if left empty
  std::string core{};          // "core 3"; `report` fills it in
  bool survived = false;       // the core went on from it
};

/// The return addresses on this thread's stack.
std::vector<void*> current_calls();

/// Whether the running core has reported this already, so that the text need not be built again.
bool is_reported(Fault fault, Loc loc, bool warning = false);

/// Records a finding against the running core, which goes on.
void report(Finding finding);

/// Records a finding and ends the running core by unwinding its stack.
[[noreturn]] void stop(Finding finding);
[[noreturn]] void stop(Fault fault, Loc loc, std::string message, std::string mend = {});

/// Whether --suppress, --baseline or --keep-going covers such a finding of the running core.
bool carries_on(Fault fault, Loc loc);

/// For a fault that the simulator can survive: like `stop`, but returns if it `carries_on`.
void stop_unless_suppressed(Finding finding);

/// "`what` is not available on Ascend310P3".
[[noreturn]] void soc_lacks(std::string_view what, Loc loc);

/// "jumar does not implement `what`".
[[noreturn]] void not_implemented(std::string_view what, Loc loc);

}  // namespace jumar::aicore
