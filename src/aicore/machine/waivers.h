// A short way for scalar accesses, which would otherwise cost a hundred times as much as the
// access. After a few in a row to UB, the observers are asked whether they can do without hearing
// of more. Their answer holds until another pipe has an instruction. They hear of each one to
// global memory, since the races between cores depend on its exact bytes.
#pragma once

#include <cstring>

#include "aicore/machine/core.h"
#include "aicore/sync/polling.h"

namespace jumar::aicore {

/// Issues a scalar access to local memory the long way, and may then ask for a waiver.
void issue_element(Core& core, const char* name, const Operand& element, Flow flow, Loc loc);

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

/// Likewise for global memory, in an allocation that the core has met. It leaves it to the caller
/// to `announce` the access.
[[gnu::always_inline]] inline bool issue_in_bounds(Core& core, const GmView& view, uint32_t bytes,
                                                   Use use, Loc loc) {
  const Range range{view.address, view.address + bytes};
  const auto holds_it = [&](const runtime::Allocation& block) {
    const auto base = reinterpret_cast<uintptr_t>(block.base);
    const Range whole{base, base + block.size};
    return whole.holds(range) && whole.holds({view.origin, view.origin + 1}) && block.on_device() &&
           !block.freed;
  };
  if (range.empty() || has_business(core)) return false;
  for (const runtime::Allocation& block : core.allocations) {
    if (!holds_it(block)) continue;
    ++core.instructions;
    core.reach.reset();
    core.polling.looked = true;
    watch_progress(core, Pipe::kScalar, view, use == Use::kWrite, range, loc);
    return true;
  }
  return false;
}

}  // namespace jumar::aicore
