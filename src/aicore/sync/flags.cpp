// Flags and barriers between the pipes of one core.
#include <fmt/core.h>

#include "aicore/machine/contain.h"
#include "aicore/machine/core.h"
#include "aicore/machine/grid.h"
#include "jumar/kernel/sync.h"

namespace jumar::aicore {
namespace {

void check_id(int32_t id, Loc loc) {
  if (id < 0 || id >= static_cast<int32_t>(kFlagIds)) {
    stop(Fault::kBadParameter, loc, fmt::format("the event id is {}, but must be 0 to 7", id),
         "take ids from FetchEventID or AllocEventID");
  }
}

Token flag_token(pipe_t from, pipe_t to, int32_t id, Loc loc) {
  check_id(id, loc);
  const auto pair =
      static_cast<Token>(pipe_named(from, loc)) * kPipes + static_cast<Token>(pipe_named(to, loc));
  return pair * kFlagIds + id;
}

constexpr Pipe source(Token flag) { return static_cast<Pipe>(flag / kFlagIds / kPipes); }
constexpr Pipe target(Token flag) { return static_cast<Pipe>(flag / kFlagIds % kPipes); }

/// "<MTE2_V>(0)".
std::string spell(Token flag) {
  return fmt::format("<{}_{}>({})", name_of(source(flag)), name_of(target(flag)), flag % kFlagIds);
}

[[noreturn]] void report_hang(const Core& core, const EarlyWait& wait) {
  Finding finding{
      Fault::kDeadlock, wait.loc,
      fmt::format("WaitFlag{} waits for a flag that nothing can set", spell(wait.token))};
  for (Token other = 0; other < kFlagTokens && finding.notes.empty(); ++other) {
    if (core.flags.set[other].file == nullptr) continue;
    if (other / kFlagIds == wait.token / kFlagIds ||
        (source(other) == target(wait.token) && target(other) == source(wait.token))) {
      finding.notes.push_back(
          {core.flags.set[other], fmt::format("SetFlag{} sets another flag", spell(other))});
    }
  }
  finding.notes.push_back(
      {{}, "each WaitFlag needs a SetFlag of the same event and id; prime it before a loop"});
  finding.calls = wait.calls;
  stop(std::move(finding));
}

bool holds_flag(const Buffer& buffer) {
  return buffer.waiter && buffer.state != Buffer::State::kDropped && buffer.event < kFlagTokens;
}

/// The ids of a pair of pipes that the kernel has reserved, or that its queues hold just now.
std::bitset<kFlagIds> taken_ids(const Core& core, Token pair) {
  std::bitset<kFlagIds> taken = core.flags.reserved[pair];
  for (const Buffer& buffer : core.layout.buffers) {
    if (holds_flag(buffer) && buffer.event / kFlagIds == pair) taken.set(buffer.event % kFlagIds);
  }
  return taken;
}

Token pair_of(AscendC::HardEvent event, Loc loc) {
  return flag_token(source_of(event), target_of(event), 0, loc) / kFlagIds;
}

/// Either wait may then take the other's signal. That is often harmless, and sometimes a hang.
[[gnu::cold]] void warn_of_shared_flag(Token flag, Loc set, Note queue) {
  if (is_reported(Fault::kQueueMisuse, set, true)) return;
  report(
      {Fault::kQueueMisuse,
       set,
       fmt::format("SetFlag{} uses an event id that a queue uses at the same time", spell(flag)),
       {std::move(queue), {{}, "take the id from AllocEventID, or from FetchEventID just before"}},
       true});
}

/// Published kernels set one flag twice and then wait for it twice.
bool take_surplus(Flags& flags, Token flag) {
  const auto found = std::ranges::find(flags.surplus, flag);
  if (found == flags.surplus.end()) return false;
  flags.surplus.erase(found);
  return true;
}

/// The scalar pipe is about to wait for every other, so no SetFlag can follow.
void require_no_early_wait(const Core& core) {
  if (!core.flags.early.empty()) report_hang(core, core.flags.early.front());
}

}  // namespace

Pipe pipe_named(pipe_t spelling, Loc loc) {
  const auto* row = std::ranges::find(kPipeTable, spelling, &PipeInfo::spelling);
  if (row != kPipeTable.end()) return row->pipe;
  stop(Fault::kBadParameter, loc, "a flag joins two single pipes, not PIPE_ALL");
}

void signal(Core& core, Token token, Pipe from) {
  for (EarlyWait& wait : core.flags.early) {
    std::erase(wait.held_up, token);
    if (wait.stalled[index(from)]) wait.held_up.push_back(token);
  }
  core.tell(&Observer::on_signal, token, from);
}

void await(Core& core, Token token, Pipe to) {
  for (EarlyWait& wait : core.flags.early) {
    if (std::ranges::find(wait.held_up, token) == wait.held_up.end()) continue;
    if (to == Pipe::kScalar) report_hang(core, wait);
    wait.stalled.set(index(to));
  }
  core.tell(&Observer::on_await, token, to);
}

Token take_queue_flag(Core& core, Pipe from, Pipe to, Loc loc) {
  const auto pair = static_cast<Token>(index(from) * kPipes + index(to));
  const auto id = static_cast<Token>(std::countr_one(taken_ids(core, pair).to_ulong()));
  if (id == kFlagIds) return kFlagTokens;
  const Token flag = pair * kFlagIds + id;
  if (const Loc set = core.flags.set[flag]; set.file != nullptr) {
    warn_of_shared_flag(flag, set, {loc, "the queue takes it here, before the WaitFlag"});
  }
  return flag;
}

void drain_all(Core& core) {
  require_no_early_wait(core);
  core.tell(&Observer::on_drain_all);
}

void signal_flag(pipe_t from, pipe_t to, int32_t id, Loc loc) {
  Core& core = this_core();
  Flags& flags = core.flags;
  const Token flag = flag_token(from, to, id, loc);
  if (const auto wait = std::ranges::find(flags.early, flag, &EarlyWait::token);
      wait != flags.early.end()) {
    if (wait->stalled[index(source(flag))]) report_hang(core, *wait);
    flags.early.erase(wait);
    signal(core, flag, source(flag));
    return await(core, flag, target(flag));
  }
  if (flags.set[flag].file != nullptr) {
    require_no_early_wait(core);
    stop_unless_suppressed({Fault::kDeadlock,
                            loc,
                            fmt::format("SetFlag{} sets a flag that is already set", spell(flag)),
                            {{flags.set[flag], "it was set here, and nothing has waited for it"},
                             {{}, "a flag is one bit: wait between the two, or use two ids"}}});
    if (flags.surplus.size() < kFlagTokens) flags.surplus.push_back(flag);
  }
  for (const Buffer& buffer : core.layout.buffers) {
    if (buffer.event != flag || !holds_flag(buffer)) continue;
    warn_of_shared_flag(
        flag, loc,
        buffer.state == Buffer::State::kFree
            ? Note{buffer.freed, "the queue holds it from here until the buffer's next AllocTensor"}
            : Note{buffer.allocated, "the queue holds it from this tensor's EnQue to its DeQue"});
  }
  flags.set[flag] = loc;
  signal(core, flag, source(flag));
}

void await_flag(pipe_t from, pipe_t to, int32_t id, Loc loc) {
  Core& core = this_core();
  Flags& flags = core.flags;
  if (core.overdue) stop(overdue_finding(loc));
  const Token flag = flag_token(from, to, id, loc);
  if (std::exchange(flags.set[flag], {}).file == nullptr && !take_surplus(flags, flag)) {
    const EarlyWait& wait =
        flags.early.emplace_back(EarlyWait{flag, loc, current_calls(), 1U << index(target(flag))});
    // More waits than there are flags would have filled the pipe's instruction queue.
    if (flags.early.size() > kFlagTokens) report_hang(core, flags.early.front());
    if (target(flag) == Pipe::kScalar) report_hang(core, wait);
    // Grant the order that was meant, so that the hang is the only finding.
    core.tell(&Observer::on_signal, flag, source(flag));
  }
  await(core, flag, target(flag));
}

void drain_pipe(pipe_t pipe, Loc loc) {
  Core& core = this_core();
  if (pipe == PIPE_ALL) return drain_all(core);
  if (pipe == PIPE_S) {
    stop(Fault::kBadParameter, loc, "PIPE_S is not a valid barrier",
         "the scalar pipe runs in order anyway; remove the call");
  }
  core.tell(&Observer::on_drain, pipe_named(pipe, loc));
}

void check_flags_at_exit(Core& core) {
  require_no_early_wait(core);
  for (Token flag = 0; flag < kFlagTokens; ++flag) {
    const Loc loc = core.flags.set[flag];
    if (loc.file == nullptr) continue;
    report({Fault::kDeadlock,
            loc,
            fmt::format("the flag of SetFlag{} is still set when the kernel ends, which upsets the "
                        "next kernel",
                        spell(flag)),
            {{{}, "wait for it; flags that are primed before a loop are drained after it"}}});
  }
}

AscendC::TEventID fetch_event(AscendC::HardEvent event, bool hold, Loc loc) {
  Core& core = this_core();
  std::bitset<kFlagIds>& reserved = core.flags.reserved[pair_of(event, loc)];
  const std::bitset<kFlagIds> taken = taken_ids(core, pair_of(event, loc));
  const int id = std::countr_one((taken.all() ? reserved : taken).to_ulong());
  if (reserved.all()) {
    stop(Fault::kBadParameter, loc, "all 8 ids of this event are taken",
         "return ids with ReleaseEventID, or use FetchEventID, which holds none");
  }
  reserved[id] = hold;
  return static_cast<AscendC::TEventID>(id);
}

void release_event(AscendC::HardEvent event, AscendC::TEventID id, Loc loc) {
  check_id(id, loc);
  this_core().flags.reserved[pair_of(event, loc)].reset(id);
}

}  // namespace jumar::aicore
