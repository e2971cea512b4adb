// Cores that synchronise by hand: one stores a flag in global memory, and another polls it.
#pragma once

#include "aicore/machine/core.h"

namespace jumar::aicore {

// A core polls when it keeps coming back to a small range and stores nothing. Reading through the
// scalar cache counts for little, since ordinary loops do so too.
inline constexpr uint64_t kMaxPolledBytes = 4096;
inline constexpr uint32_t kPollEffort = 1024;
inline constexpr uint32_t kCachedPollEffort = 1;
inline constexpr uint32_t kEffortPerYield = 64 * kPollEffort;

/// A store up to this size may be a flag.
inline constexpr uint64_t kMaxFlagBytes = 64;

/// Lets the other cores run, or stops a core that would poll for ever. `effort` is its last step's.
void yield_to_others(Core& core, uint32_t effort, Loc loc);

/// A core that polls for a store shows itself to the observers only if it gets there first.
void let_pollers_come(Core& core, Loc loc, Loc tensor);

inline void spend_on_polling(Core& core, uint32_t effort, Loc loc) {
  core.polling.effort += effort;
  if (core.polling.effort >= kEffortPerYield) yield_to_others(core, effort, loc);
}

/// Follows a core's accesses to global memory: for the watchdog, and to let others run if it polls.
[[gnu::always_inline]] inline void watch_progress(Core& core, Pipe pipe, const GmView& view,
                                                  bool writes, Range range, Loc loc) {
  if (uint64_t& furthest = core.furthest[loc.line % core.furthest.size()]; range.end > furthest) {
    furthest = range.end;
    core.idle_ticks.store(0, std::memory_order_relaxed);
  }
  Polling& polling = core.polling;
  if (writes) {
    const bool small = range.size() <= kMaxFlagBytes;
    // A core may repeat the store of its own flag while it waits.
    if (!small || range.begin != polling.last_store) {
      polling.read = {};
      polling.effort = 0;
    }
    polling.last_store = range.begin;
    ++polling.stores;
    if (small && !core.observers.empty()) let_pollers_come(core, loc, view.bound);
    return;
  }
  const Range hull{std::min(range.begin, polling.read.begin),
                   std::max(range.end, polling.read.end)};
  if (hull.size() == polling.read.size() && hull.size() <= kMaxPolledBytes) {
    return spend_on_polling(core, pipe == Pipe::kScalar ? kCachedPollEffort : kPollEffort, loc);
  }
  polling.read = hull.size() <= kMaxPolledBytes ? hull : range;
  polling.effort = 0;
}

}  // namespace jumar::aicore
