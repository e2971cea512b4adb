#include "aicore/sync/polling.h"

#include <bit>
#include <string_view>

#include "aicore/machine/contain.h"
#include "aicore/machine/grid.h"
#include "aicore/machine/raw.h"
#include "jumar/kernel/sync.h"

namespace jumar::aicore {
namespace {

/// Most waits are over sooner, and need no proof.
constexpr uint64_t kYieldsBeforeProof = 64;

size_t hash_of(const void* begin, uint64_t bytes) {
  return std::hash<std::string_view>()({static_cast<const char*>(begin), bytes});
}

[[gnu::noinline]] size_t hash_of_callers(const Core& core) {
  const void* frame = __builtin_frame_address(0);
  return hash_of(frame, core.raw.stack.end - reinterpret_cast<uintptr_t>(frame));
}

/// Of all that decides what the core does next, given the same global memory.
[[gnu::noinline]] size_t hash_of_state(const Core& core) {
  __builtin_unwind_init();  // puts the registers on the stack
  return 3 * hash_of_callers(core) + hash_of(core.memory(), core.layout[Space::kUb].prepared);
}

/// Whether the core has come back to an earlier state with nothing stored by anyone, and so will
/// do so for ever. A loop that counts never does. The state is kept at each power of two.
[[gnu::noinline]] bool is_in_cycle(Core& core) {
  Polling& polling = core.polling;
  const uint64_t progress = core.scheduler().progress();
  if (std::exchange(polling.since, progress) != progress) polling.yields = 0;
  if (++polling.yields < kYieldsBeforeProof) return false;
  const size_t state = hash_of_state(core);
  if (polling.yields > kYieldsBeforeProof && state == polling.state) return true;
  if (std::has_single_bit(polling.yields)) polling.state = state;
  return false;
}

}  // namespace

void yield_to_others(Core& core, uint32_t effort, Loc loc) {
  Polling& polling = core.polling;
  polling.effort = 0;
  core.tell(&Observer::on_poll, polling.read);
  const bool waits = std::exchange(polling.looked, false) && effort == kPollEffort;
  if (core.scheduler().poll(core, {is_in_cycle(core), waits})) return;
  stop(Fault::kDeadlock, loc, "this loop polls global memory that no core will change",
       "check that the other core writes the flag, on every path");
}

void let_pollers_come(Core& core, Loc loc, Loc tensor) {
  std::vector<std::pair<Loc, Loc>>& seen = core.polling.small_stores;
  if (core.grid.cores() == 1) return;
  if (std::ranges::find(seen, std::pair(loc, tensor)) != seen.end()) return;
  seen.emplace_back(loc, tensor);
  core.scheduler().give_way(core);
}

void flush_cache(uintptr_t address, bool everything, Loc loc) {
  Core& core = this_core();
  settle_raw_update(core);
  const uint64_t line = address / kCacheLineBytes * kCacheLineBytes;
  spend_on_polling(core, kPollEffort, loc);
  core.tell(&Observer::on_flush,
            everything ? Range{0, UINT64_MAX} : Range{line, line + kCacheLineBytes});
}

}  // namespace jumar::aicore
