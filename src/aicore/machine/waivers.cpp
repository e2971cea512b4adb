#include "aicore/machine/waivers.h"

namespace jumar::aicore {
namespace {

/// Asking costs as much as an access, so it waits for a run of them, and longer after a refusal.
constexpr int32_t kAccessesBeforeAsking = 3;
constexpr int32_t kAccessesAfterRefusal = 32;

}  // namespace

void issue_element(Core& core, const char* name, const Operand& element, Flow flow, Loc loc) {
  issue({name, loc, Pipe::kScalar, flow, {&element, 1}});
  Waivers& waivers = core.waivers;
  const LocalView& view = element.local;
  if (++waivers.streak < kAccessesBeforeAsking || view.space != Space::kUb ||
      !core.is(CoreKind::kVector) || view.buffer >= core.layout.buffers.size()) {
    return;
  }
  const uint32_t limit = std::min(view.end, core.layout[Space::kUb].prepared);
  Waiver waiver{{view.begin, limit}, element.use};
  const auto agrees = [&](const auto& observer) { return observer->waives(waiver); };
  if (!std::ranges::all_of(core.observers, agrees)) {
    waivers.streak = kAccessesBeforeAsking - kAccessesAfterRefusal;
    return;
  }
  waivers.streak = kAccessesBeforeAsking;
  Waivers::List& list = waivers.of(element.use);
  Waivers::Granted* place = list.find(view);
  if (place == nullptr) {
    list.count %= list.granted.size();
    place = &list.granted[list.count++];
  }
  *place = {view.begin, view.end, view.buffer, limit, waiver.undefined};
}

}  // namespace jumar::aicore
