#include "aicore/check/unwritten_gm.h"

#include <fmt/core.h>

#include "aicore/machine/describe.h"
#include "runtime/unwritten.h"

namespace jumar::aicore {

std::optional<Range> first_unwritten(const Core& core, const Operand& gm) {
  std::optional<Range> first;
  for_each_unwritten(core, gm, [&](Range run) { first = first.value_or(run); });
  return first;
}

void for_each_marked(const uint8_t* memory, Range range, uint32_t element_bits,
                     FunctionRef<void(Range)> visit) {
  const auto is_marked = [&](uint64_t at) {
    const auto half = load_as<uint16_t>(memory + at);
    return half == (runtime::kUnwrittenWord & 0xffff) || half == runtime::kUnwrittenWord >> 16;
  };
  // One half of the mark may be data, and so may one byte beside a run of it.
  const uint64_t doubt = element_bits <= 8 ? 1 : 0;
  for (uint64_t at = range.begin; at + 2 <= range.end; at += 2) {
    const uint64_t begin = at;
    while (at + 2 <= range.end && is_marked(at)) at += 2;
    if (at - begin >= 4) visit({begin + doubt, at - doubt});
  }
}

uint64_t bytes_in_slack(const Core& core, const Operand& gm) {
  const auto block = allocation_near(core, gm.gm->origin);
  const uint64_t end = block ? reinterpret_cast<uintptr_t>(block->base) + block->size : UINT64_MAX;
  return std::max(hull_of(gm).end, end) - end;
}

bool is_same_allocation(const Core& core, const GmView& a, const GmView& b) {
  const auto one = allocation_near(core, a.origin);
  const auto other = allocation_near(core, b.origin);
  return one && other && one->base == other->base;
}

void UnwrittenGm::consume(const Core& core, const Instruction& instruction, const Operand& gm) {
  const bool scalar = instruction.pipe == Pipe::kScalar;
  if (scalar && instruction.flow != Flow::kConsume && gm.use != Use::kUpdate) return;
  // An element counts only if all of it is unwritten, so mostly one byte settles it.
  if (scalar && gm.lanes.width == 1 && !runtime::may_be_unwritten(gm.start())) return;
  // A length in whole blocks may take in bytes that nobody means to use.
  const bool exact = scalar || instruction.name == std::string_view("DataCopyPad");
  std::optional<Range> first;
  for_each_unwritten(core, gm, [&](Range run) {
    const Range meant{hull_of(gm).begin, hull_of(gm).end - (scalar ? 0 : bytes_in_slack(core, gm))};
    run.end = std::min(run.end, meant.end);
    const uint64_t unit = !exact ? kBlockBytes : scalar ? meant.size() : 1;
    // Of bytes, `find_unwritten` leaves out one at each end.
    const uint64_t doubt = gm.lane_bits == 8 && unit > 2 ? 2 : 0;
    if (!first && !run.empty() && run.size() + doubt >= std::min(unit, meant.size())) first = run;
  });
  if (!first || is_reported(Fault::kUninitializedRead, instruction.loc)) return;
  report(finding(core, instruction.name, gm, *first, instruction.loc));
}

Finding UnwrittenGm::finding(const Core& core, const char* name, const Operand& gm, Range range,
                             Loc loc) {
  if (const std::scoped_lock lock(mutex_); std::ranges::count(readers_, loc) == 0) {
    readers_.push_back(loc);
  }
  const bool atomic = gm.use == Use::kUpdate;
  Finding finding{
      Fault::kUninitializedRead, loc,
      fmt::format("{} {} {}, which nothing has written", name,
                  atomic ? "atomically updates" : "reads", describe_range(core, gm, range))};
  if (gm.gm->bound.file != nullptr)
    finding.notes.push_back({gm.gm->bound, "it gets its address here"});
  finding.notes.push_back(
      {{},
       atomic ? "new memory and workspaces hold old data: clear it first, with aclrtMemset, "
                "InitGlobalMemory and SyncAll, or InitValue in the definition"
              : "new memory, workspaces and the slack after a tensor hold old data: write it "
                "first, or read less"});
  return finding;
}

void UnwrittenGm::drop_after_effects(std::vector<Finding>& findings) const {
  std::vector<Loc> racing;
  for (const Finding& finding : findings) {
    if (finding.fault != Fault::kCoreRace) continue;
    racing.push_back(finding.loc);
    if (!finding.notes.empty()) racing.push_back(finding.notes.front().loc);
  }
  std::erase_if(findings, [&](const Finding& finding) {
    return finding.fault == Fault::kUninitializedRead &&
           std::ranges::count(readers_, finding.loc) != 0 &&
           std::ranges::count(racing, finding.loc) != 0;
  });
}

}  // namespace jumar::aicore
