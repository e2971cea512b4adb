// Finds races by happens-before, so they show even when this run's result was right.
//
// A pipe's work is cut into epochs by the signals that it sends. Each pipe knows, for every pipe
// (itself included), the latest epoch that has ended before its next instruction starts. An access
// races with a conflicting one from any later epoch.
#include <fmt/core.h>

#include "aicore/check/check.h"
#include "aicore/check/core_races.h"
#include "aicore/check/scalar_cache.h"
#include "aicore/machine/describe.h"

namespace jumar::aicore {
namespace {

/// Accesses are remembered apart for each of these.
struct Kind {
  Pipe pipe;
  Touch touch;
};
/// A read and a write for each pipe, and then the three atomics for each pipe that has them.
constexpr Pipe kAtomicPipes[] = {Pipe::kStore, Pipe::kFix};
constexpr auto kKinds = [] {
  std::array<Kind, 2 * kPipes + 3 * std::size(kAtomicPipes)> kinds{};
  Kind* next = kinds.data();
  for (const PipeInfo& row : kPipeTable) {
    *next++ = {row.pipe, Touch::kRead};
    *next++ = {row.pipe, row.pipe == Pipe::kScalar ? Touch::kScalarStore : Touch::kWrite};
  }
  for (const Pipe pipe : kAtomicPipes) {
    for (const Touch touch : {Touch::kAtomicAdd, Touch::kAtomicMax, Touch::kAtomicMin})
      *next++ = {pipe, touch};
  }
  return kinds;
}();

/// Whether the hardware or the vendor's compiler orders two conflicting accesses.
constexpr bool is_automatic(Pipe earlier, Pipe later, bool auto_sync) {
  if (earlier == later) return later == Pipe::kScalar || (auto_sync && later == Pipe::kVector);
  return auto_sync && (earlier == Pipe::kScalar || later == Pipe::kScalar) &&
         info(earlier).auto_synced && info(later).auto_synced;
}

/// For each kind, a bit for each that it may race with.
using Rivals = std::array<uint32_t, kKinds.size()>;

consteval Rivals rivals_under(bool auto_sync) {
  Rivals rivals{};
  for (size_t own = 0; own < kKinds.size(); ++own) {
    const auto [pipe, touch] = kKinds[own];
    for (size_t i = 0; i < kKinds.size(); ++i) {
      const bool in_order = kKinds[i].pipe == pipe && is_automatic(pipe, pipe, auto_sync);
      if (conflict(touch, kKinds[i].touch) && !in_order) rivals[own] |= 1U << i;
    }
  }
  return rivals;
}
constexpr Rivals kRivals[] = {rivals_under(false), rivals_under(true)};

struct History {
  std::array<SpanMap, std::size(kKinds)> maps;
  uint32_t used = 0;  // a bit for each map that holds anything
};

/// A core's history of global memory may always have this many spans of each kind. Beyond that it
/// starts afresh when it would outgrow the core's share of the tensors.
constexpr size_t kMinSpanBudget = 1 << 14;

/// The first part of the operand that was accessed in a later epoch than `ended`.
std::optional<Span> first_overlap(const SpanMap& map, const Operand& operand, uint32_t ended) {
  std::optional<Span> found;
  // In local memory the pieces lie close, so one search mostly clears them all.
  if (operand.gm == nullptr && !is_dense(operand) && !map.find(hull_of(operand), ended))
    return found;
  for_each_range(operand, [&](Range range) {
    if (!found) found = map.find(range, ended);
  });
  return found;
}

std::string mend_for(Pipe earlier, Pipe later) {
  if (earlier == later) {
    return fmt::format("put PipeBarrier<PIPE_{}>() between them", name_of(later));
  }
  std::string text = fmt::format("order them with SetFlag and WaitFlag<HardEvent::{}_{}>",
                                 name_of(earlier), name_of(later));
  const auto between = [&](Pipe a, Pipe b) {
    return std::minmax(earlier, later) == std::minmax(a, b);
  };
  if (between(Pipe::kLoad, Pipe::kVector)) text += ", or use a TQue<VECIN>";
  if (between(Pipe::kVector, Pipe::kStore)) text += ", or use a TQue<VECOUT>";
  return text;
}

class Races final : public Observer {
 public:
  Races(const Core& core, CoreRaces& shared) : core_(core), shared_(shared) { epoch_.fill(1); }

  void on_instruction(const Instruction& instruction) override {
    // All operands are checked before any is recorded: an instruction does not race with itself.
    for (const Operand& operand : instruction.operands) check(instruction, operand);
    for (const Operand& operand : instruction.operands) record(instruction, operand);
  }

  /// With automatic synchronisation they need no record, and those of other pipes are over.
  bool waives(Waiver& waiver) override {
    if (!auto_sync_) return false;
    const Touch touch = waiver.use == Use::kRead ? Touch::kRead : Touch::kScalarStore;
    for (uint32_t rest = local_.used; rest != 0; rest &= rest - 1) {
      const int i = std::countr_zero(rest);
      const uint32_t ended = known_[index(Pipe::kScalar)][index(kKinds[i].pipe)];
      if (conflict(touch, kKinds[i].touch) && local_.maps[i].find(waiver.range, ended))
        return false;
    }
    return true;
  }

  void on_signal(Token token, Pipe from) override {
    if (token >= tokens_.size()) tokens_.resize(token + 1);
    tokens_[token] = release(from);
  }
  void on_await(Token token, Pipe to) override { acquire(to, tokens_[token]); }
  void on_drain(Pipe pipe) override { order(pipe, pipe); }
  void on_drain_all() override {
    PipeClock ended = epoch_;
    for (const PipeInfo& row : kPipeTable) {
      // A barrier does not reach the cube core that works for this one.
      if (is_foreign(row.pipe)) ended[index(row.pipe)] = 0;
    }
    for (const Pipe pipe : kVectorPipes) {
      for (size_t i = 0; i < kPipes; ++i) ended[i] = std::max(ended[i], known_[index(pipe)][i]);
    }
    acquire(Pipe::kScalar, ended);
    for (uint32_t& epoch : epoch_) ++epoch;
  }

  void on_flush(Range gm) override { cache_.flush(gm); }
  void on_escape(Range gm) override { cache_.forget(gm); }

  void on_poll(Range gm) override {
    ++generation_;
    if (sites_.empty() || gm.empty()) return;
    const Poll poll{core_.number, sites_[last_read_].loc, gm};
    if (std::exchange(last_poll_, poll) != poll) shared_.add(poll);
  }

  void on_arrive(MeetingId meeting, std::optional<Pipe> pipe) override {
    end_segment(cache_.contents());
    CoreClock clock = after_;
    clock.resize(std::max<size_t>(clock.size(), core_.number + 1));
    for (const PipeInfo& row : kPipeTable) {
      // The scalar pipe issues the arrival, and so has done its part.
      if (!pipe || row.pipe == pipe || row.pipe == Pipe::kScalar)
        join(clock[core_.number], release(row.pipe));
    }
    shared_.arrive(meeting, clock);
  }

  void on_leave(MeetingId meeting, Loc /*loc*/) override {
    end_segment();
    for (const Outdated& part : shared_.leave(meeting, core_.number, after_))
      cache_.outdate(part.range, part.writer);
    if (core_.number < after_.size()) acquire(Pipe::kScalar, after_[core_.number]);
    ++generation_;
    last_poll_ = {};
    for (Site& site : sites_) site.first_use = 0;
    cache_.age(generation_);
    cache_.dirty().for_each([&](const Span& span) { unflushed_.push_back(span); });
  }

  void on_end() override { end_segment(); }

 private:
  /// Whether the pipe is the cube core's, and works for this vector core's Matmul.
  bool is_foreign(Pipe pipe) const {
    return core_.id.kind == CoreKind::kVector && info(pipe).owner == CoreKind::kCube &&
           core_.soc.traits().separate_cores;
  }

  PipeClock release(Pipe from) {
    PipeClock clock = known_[index(from)];
    clock[index(from)] = epoch_[index(from)]++;
    return clock;
  }

  /// The scalar pipe issues every instruction, so what it has waited for precedes them all.
  void acquire(Pipe to, const PipeClock& clock) {
    for (PipeClock& known :
         std::span(known_).subspan(index(to), to == Pipe::kScalar ? kPipes : 1)) {
      join(known, clock);
    }
  }

  void order(Pipe earlier, Pipe later) { acquire(later, release(earlier)); }

  size_t kind_of(const Instruction& instruction, const Operand& operand) const {
    if (operand.gm == nullptr || operand.use != Use::kUpdate || instruction.pipe == Pipe::kScalar) {
      return 2 * index(instruction.pipe) + (operand.writes() ? 1 : 0);
    }
    return 2 * kPipes + (instruction.pipe == Pipe::kFix ? 3 : 0) +
           static_cast<size_t>(core_.atomic) - 1;
  }

  void check(const Instruction& instruction, const Operand& operand) {
    const Pipe pipe = instruction.pipe;
    const History& history = operand.gm != nullptr ? gm_ : local_;
    if (operand.gm != nullptr && pipe != Pipe::kScalar) check_unflushed(instruction, operand);
    const uint32_t rivals = history.used & rivals_[kind_of(instruction, operand)];
    for (uint32_t rest = rivals; rest != 0; rest &= rest - 1) {
      const int i = std::countr_zero(rest);
      const Kind other = kKinds[i];
      const uint32_t ended = known_[index(pipe)][index(other.pipe)];
      if (history.maps[i].latest() <= ended) continue;
      const std::optional<Span> found = first_overlap(history.maps[i], operand, ended);
      if (!found) continue;
      if (!is_automatic(other.pipe, pipe, auto_sync_))
        report_race(instruction, operand, *found, other);
      // After a finding too, so that one missing flag is one finding.
      order(other.pipe, pipe);
    }
  }

  void record(const Instruction& instruction, const Operand& operand) {
    const Pipe pipe = instruction.pipe;
    const bool in_gm = operand.gm != nullptr;
    if (!in_gm && pipe == Pipe::kScalar && auto_sync_) return;  // nothing can race with it
    const uint32_t site = site_of(instruction, operand);
    const size_t kind = kind_of(instruction, operand);
    History& history = in_gm ? gm_ : local_;
    SpanMap& map = history.maps[kind];
    history.used |= 1U << kind;
    if (in_gm && map.size() > kMinSpanBudget && map.size() > span_budget()) map.clear();
    for_each_range(operand, [&](Range range) { map.assign({range, epoch_[index(pipe)], site}); });
    if (!in_gm) return;

    if (sites_[site].first_use == 0) sites_[site].first_use = core_.instructions;
    sites_[site].last_use = core_.instructions;
    if (!operand.writes()) last_read_ = site;
    if (pipe != Pipe::kScalar) return operand.writes() ? cache_.bypass() : void();
    const Range hull = hull_of(operand);
    const ScalarCache::Fill now{site, generation_};
    for (uint64_t at = hull.begin; at < hull.end; at = whole_lines({at, at + 1}).end) {
      const Range part{at, std::min(hull.end, whole_lines({at, at + 1}).end)};
      if (const auto stale = operand.writes() ? cache_.store(part, now) : cache_.load(part, now)) {
        report_stale(instruction, operand, part, *stale);
      }
    }
  }

  bool has_others() const { return core_.grid.cores() > 1; }

  size_t span_budget() const {
    uint64_t bytes = 0;
    for (const runtime::Allocation& allocation : core_.allocations) bytes += allocation.size;
    return bytes / core_.grid.cores() / (4 * sizeof(Span));
  }

  uint32_t site_of(const Instruction& instruction, const Operand& operand) {
    const Loc bound = operand.gm != nullptr ? operand.gm->bound : Loc{};
    const auto matches = [&](const Site& site) {
      return site.loc == instruction.loc && site.name == instruction.name &&
             site.pipe == instruction.pipe && site.bound == bound;
    };
    uint32_t& hint = hints_[(instruction.loc.line * 7 + bound.line) % hints_.size()];
    if (hint >= sites_.size() || !matches(sites_[hint])) {
      hint = static_cast<uint32_t>(std::ranges::find_if(sites_, matches) - sites_.begin());
      if (hint == sites_.size()) {
        sites_.push_back({instruction.name, instruction.loc, instruction.pipe, bound,
                          operand.gm != nullptr ? operand.gm->origin : 0, operand.lane_bits});
      }
    }
    return hint;
  }

  /// Hands the accesses to global memory since the last synchronisation over for comparison.
  void end_segment(const std::vector<Span>& cached = {}) {
    const uint32_t now = epoch_[index(Pipe::kScalar)];
    Segment segment{core_.number, segment_++, now};
    const auto add = [&](const Span& span, Touch touch) {
      const uint32_t epoch =
          touch == Touch::kUnflushed || touch == Touch::kCached ? now : span.epoch;
      segment.accesses.push_back({span.range, epoch, span.site, touch});
      if (touch != Touch::kScalarStore && touch != Touch::kUnflushed) return;
      segment.accesses.push_back({whole_lines(span.range), epoch, span.site, Touch::kLine});
    };
    if (has_others()) {
      for (size_t i = 0; i < std::size(kKinds); ++i) {
        gm_.maps[i].for_each([&](const Span& span) { add(span, kKinds[i].touch); });
      }
      for (const Span& span : unflushed_) add(span, Touch::kUnflushed);
      for (const Span& span : cached) add(span, Touch::kCached);
    }
    gm_ = {};
    unflushed_.clear();
    if (segment.accesses.empty()) return;
    segment.accesses.shrink_to_fit();
    segment.after = after_;
    segment.sites = sites_;
    shared_.add(std::move(segment));
  }

  std::string describe_access(const Instruction& instruction, const Operand& operand,
                              Range range) const {
    return fmt::format("{} {} {}", describe(instruction.name, instruction.pipe), verb(operand),
                       describe_range(core_, operand, range));
  }

  void report_race(const Instruction& instruction, const Operand& operand, const Span& span,
                   Kind other) {
    if (is_reported(Fault::kPipeRace, instruction.loc)) return;
    const Site& site = sites_[span.site];
    const bool read = other.touch == Touch::kRead;
    report({Fault::kPipeRace,
            instruction.loc,
            fmt::format("{} while {} may still be {} it",
                        describe_access(instruction, operand, span.range), name_of(other.pipe),
                        read ? "reading" : "writing"),
            {{site.loc, fmt::format("{} {} it here", describe(site.name, site.pipe),
                                    read ? "reads" : "writes")},
             {{},
              is_foreign(other.pipe)
                  ? "wait for the Matmul first, with WaitIterateAll or a synchronous call"
              : is_foreign(instruction.pipe)
                  ? "a Matmul request follows only MTE3: order the two with a flag to MTE3"
                  : mend_for(other.pipe, instruction.pipe)}}});
  }

  void check_unflushed(const Instruction& instruction, const Operand& operand) {
    if (cache_.dirty().size() == 0) return;
    for_each_range(operand, [&](Range range) {
      // The whole line goes back, over whatever a copy has written beside the store.
      const std::optional<Span> span =
          cache_.dirty().find(operand.writes() ? whole_lines(range) : range);
      if (!span || is_reported(Fault::kPipeRace, instruction.loc)) return;
      report({Fault::kPipeRace,
              instruction.loc,
              span->range.overlaps(range)
                  ? describe_access(instruction, operand, span->range) +
                        " while a store to it is still in the scalar cache"
                  : describe_access(instruction, operand, range) +
                        " while a store to the same 64-byte line is still in the scalar cache",
              {{sites_[span->site].loc, "the scalar pipe stores it here"},
               {{}, "call DataCacheCleanAndInvalid between them"}}});
    });
  }

  void report_stale(const Instruction& instruction, const Operand& operand, Range range,
                    const ScalarCache::Stale& stale) {
    Loc writer = stale.writer;
    Fault fault = has_others() ? Fault::kCoreRace : Fault::kPipeRace;
    for (size_t i = 0; i < kKinds.size(); ++i) {
      if (kKinds[i].pipe == Pipe::kScalar || !is_write(kKinds[i].touch)) continue;
      if (const std::optional<Span> own =
              gm_.maps[i].find(operand.writes() ? whole_lines(range) : range);
          own && stale.writer.file == nullptr) {
        writer = sites_[own->site].loc;
        fault = Fault::kPipeRace;
      }
    }
    // Without a synchronisation in between, the comparison of the cores names both parties.
    if (writer.file == nullptr && stale.fill.generation == generation_) return;
    if (is_reported(fault, instruction.loc)) return;
    Finding finding{fault,
                    instruction.loc,
                    fmt::format("{} through the scalar cache, but {} has changed its line since",
                                describe_access(instruction, operand, range),
                                fault == Fault::kPipeRace ? "a copy" : "another core"),
                    {{sites_[stale.fill.site].loc, "the line entered the cache here"}}};
    if (writer.file != nullptr) finding.notes.push_back({writer, "memory is written here"});
    finding.notes.push_back({{}, "call DataCacheCleanAndInvalid before using the line again"});
    report(std::move(finding));
  }

  const Core& core_;
  CoreRaces& shared_;
  const bool auto_sync_ = core_.grid.auto_sync;
  const Rivals& rivals_ = kRivals[auto_sync_ ? 1 : 0];

  PipeClock epoch_{};
  std::array<PipeClock, kPipes> known_{};
  std::vector<PipeClock> tokens_;
  History local_;
  History gm_;
  std::vector<Site> sites_;
  std::array<uint32_t, 128> hints_{};

  ScalarCache cache_;
  std::vector<Span> unflushed_;  // when this segment began
  uint32_t generation_ = 0;
  uint32_t segment_ = 1;
  CoreClock after_;
  uint32_t last_read_ = 0;
  Poll last_poll_{};
};

class RaceChecker final : public Tool {
 public:
  explicit RaceChecker(const Grid& grid) : shared_(grid) {}

  std::unique_ptr<Observer> observe(const Core& core) override {
    return std::make_unique<Races>(core, shared_);
  }
  void on_barrier() override { shared_.compare(); }
  void finish(std::vector<Finding>& findings) override {
    shared_.compare();
    // They were found in order of address, which differs from run to run.
    std::ranges::sort(shared_.findings(), {},
                      [](const Finding& finding) { return finding.loc.line; });
    std::ranges::move(shared_.findings(), std::back_inserter(findings));
  }

 private:
  CoreRaces shared_;
};

}  // namespace

std::unique_ptr<Tool> make_race_checker(const Grid& grid) {
  return std::make_unique<RaceChecker>(grid);
}

}  // namespace jumar::aicore
