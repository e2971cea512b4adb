// A short way for scalar accesses, which would otherwise cost a hundred times as much as the
// access. After a few in a row to UB, the observers are asked whether they can do without hearing
// of more. Their answer holds until another pipe has an instruction. They hear of each one to
// global memory, since the races between cores depend on its exact bytes.
#pragma once

#include <cstring>

#include "aicore/machine/core.h"

namespace jumar::aicore {

/// Issues a scalar access to local memory the long way, and may then ask for a waiver.
void issue_element(Core& core, const char* name, const Operand& element, Flow flow, Loc loc);

/// Issues a scalar access to global memory: the short way, if it lies in an allocation that the
/// core has met.
void issue_global_element(Core& core, const char* name, const Operand& element, Flow flow, Loc loc);

/// Whether `issue` has anything to do before it looks at the operands.
inline bool has_business(const Core& core) {
  return !core.raw.loaded.empty() || core.overdue.load(std::memory_order_relaxed);
}

/// Returns whether it has done all that `issue` would. If not, it has done nothing.
[[gnu::always_inline]] inline bool issue_waived(Core& core, const LocalView& view, uint32_t bytes,
                                                Use use, Flow flow) {
  const Waivers::Granted* waiver = core.waivers.of(use).find(view);
  if (waiver == nullptr || view.offset < view.begin ||
      uint64_t{view.offset} + bytes > waiver->limit ||
      core.layout.buffers[view.buffer].lease != view.lease || has_business(core)) {
    return false;
  }
  if (uint8_t* undefined = waiver->undefined) {
    if (flow == Flow::kConsume && undefined[view.offset] != 0) return false;
    if (use == Use::kWrite) std::memset(undefined + view.offset, 0, bytes);
  }
  ++core.instructions;
  core.polling.looked = true;
  return true;
}

}  // namespace jumar::aicore
