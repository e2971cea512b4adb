// The checks that every instruction passes, whatever the level of checking.
#include <fmt/core.h>

#include <cstring>

#include "aicore/machine/contain.h"
#include "aicore/machine/core.h"
#include "aicore/machine/describe.h"
#include "aicore/machine/grid.h"
#include "aicore/machine/raw.h"
#include "aicore/machine/stray.h"
#include "aicore/sync/polling.h"
#include "runtime/unwritten.h"

namespace jumar::aicore {
namespace {

constexpr size_t kCachedAllocations = 64;
constexpr int64_t kAllocationStep = 512;

/// "Muls writes outBuf[0:1024]".
std::string describe_access(const Core& core, const char* name, const Operand& operand,
                            Range hull) {
  return fmt::format("{} {} {}", name, verb(operand), describe_range(core, operand, hull));
}

/// "256 elements (1024 bytes)".
std::string describe_size(uint64_t bytes, const Operand& operand) {
  const uint32_t size = operand.lane_bits / 8;
  return size <= 1 || bytes % size != 0
             ? fmt::format("{} bytes", bytes)
             : fmt::format("{} elements ({} bytes)", bytes / size, bytes);
}

[[gnu::cold]] void report_stale(const Core& core, const char* name, const Operand& operand,
                                Range hull, Loc loc) {
  const Layout& layout = core.layout;
  Finding finding{Fault::kUseAfterFree, loc, describe_access(core, name, operand, hull)};
  const Buffer* buffer = operand.local.buffer < layout.buffers.size()
                             ? &layout.buffers[operand.local.buffer]
                             : nullptr;
  if (buffer == nullptr || buffer->state == Buffer::State::kDropped ||
      operand.local.lease < buffer->first_lease) {
    finding.message += " after its buffer was dropped";
    finding.notes = {{layout.last_reset, "the buffers were dropped here"},
                     {{}, "call InitBuffer again, and take a new tensor from it"}};
  } else {
    finding.message += " after FreeTensor";
    finding.notes = {{buffer->freed, "it was freed here"},
                     {{}, "free a tensor after the last instruction that uses it"}};
  }
  stop_unless_suppressed(std::move(finding));
}

[[gnu::cold]] void report_outside_buffer(const Core& core, const char* name, const Operand& operand,
                                         Range hull, Loc loc) {
  const LocalView& view = operand.local;
  const SpaceInfo& space = info(view.space);
  if (view.end == 0 && view.buffer == 0) {
    stop(Fault::kUbOutOfBounds, loc,
         fmt::format("{} of {} is a tensor that has no memory", operand.name, name),
         "take it from a queue or a TBuf for which InitBuffer was called");
  }
  Finding finding{
      space.out_of_bounds, loc,
      fmt::format("{}, but it holds only {}", describe_access(core, name, operand, hull),
                  describe_size(view.end - view.begin, operand))};
  if (view.buffer != 0) {
    finding.notes.push_back({core.layout.buffers[view.buffer].created, "it gets its size here"});
  }
  finding.notes.push_back(
      {{}, "InitBuffer counts bytes, offsets count elements, and UB strides count 32-byte blocks"});
  if (hull.begin < space.base || hull.end > end_of(view.space, core.soc)) stop(std::move(finding));
  stop_unless_suppressed(std::move(finding));
}

[[gnu::cold]] void report_misaligned(const Core& core, const char* name, const Operand& operand,
                                     Range hull, Loc loc) {
  const uint64_t excess = operand.start() % operand.alignment;
  stop_unless_suppressed(
      {Fault::kMisaligned,
       loc,
       fmt::format("{}, but {} starts {} bytes past a multiple of {}",
                   describe_access(core, name, operand, hull), operand.name, excess,
                   operand.alignment),
       {{{},
         operand.gm != nullptr
             ? "DataCopy needs the alignment of an element; DataCopyPad takes any byte"
             : "pad rows to 32 bytes, or shift the data with a copy from GM or with Gather"}}});
}

void check_local(Core& core, const char* name, const Operand& operand, Range hull, Loc loc) {
  const LocalView& view = operand.local;
  const std::vector<Buffer>& buffers = core.layout.buffers;
  if (view.buffer >= buffers.size() ||
      (view.buffer != 0 && buffers[view.buffer].lease != view.lease)) {
    report_stale(core, name, operand, hull, loc);
  }
  if (hull.begin < view.begin || hull.end > view.end) {
    report_outside_buffer(core, name, operand, hull, loc);
  }
  if (hull.end > core.layout[view.space].prepared)
    prepare_local(core, view.space, static_cast<uint32_t>(hull.end));
}

[[gnu::cold]] void report_outside_gm(Core& core, const char* name, const Operand& operand,
                                     Range hull, const std::optional<runtime::Allocation>& found,
                                     Loc loc) {
  const GmView& view = *operand.gm;
  const uint64_t base = found ? reinterpret_cast<uintptr_t>(found->base) : 0;
  const bool in_slack = found && found->on_device() && !found->freed && hull.begin >= base &&
                        hull.begin < hull.end && hull.end <= base + found->size + found->slack;
  if (in_slack && is_reported(Fault::kGmOutOfBounds, loc, true)) return;
  const bool survivable = !in_slack && operand.may_stray && found && found->on_device();
  if (survivable) {
    // Allocators round up to 512 bytes, and kernels that overrun a workspace live on that padding.
    const uint64_t padded = base + round_up(found->size + found->slack, kAllocationStep);
    const bool in_padding =
        found->slack != 0 && hull.begin >= base && !hull.empty() && hull.end <= padded;
    core.reach = Range{base, found->freed ? base : in_padding ? padded : base + found->size};
    if (is_reported(found->freed ? Fault::kUseAfterFree : Fault::kGmOutOfBounds, loc)) return;
  }

  Finding finding{Fault::kGmOutOfBounds, loc, describe_access(core, name, operand, hull)};
  const char* mend = "shorten the last tile; DataCopyPad moves an exact number of bytes";
  if (view.origin == 0) {
    finding.message += ", but its address is null";
    mend = "call SetGlobalBuffer with a pointer to device memory first";
  } else if (const uintptr_t host = host_address_behind(view.origin); host != 0) {
    finding.message += fmt::format(", but the launch passed {:#x}, which is host memory", host);
    mend = "copy the data to memory from aclrtMalloc, and pass that";
  } else if (!found || !found->on_device()) {
    finding.message += fmt::format(", but {:#x} is not in device memory", view.origin);
    mend = "check the offset in SetGlobalBuffer; device memory comes from aclrtMalloc or GmAlloc";
  } else if (found->freed) {
    finding.fault = Fault::kUseAfterFree;
    finding.message += ", which the host has freed";
    mend = "free device memory only after the last kernel that uses it";
  } else if (hull.begin < base || hull.begin >= hull.end) {
    finding.message += fmt::format(", which starts {} before its allocation",
                                   describe_size(base - hull.begin, operand));
    mend = "offsets are unsigned, so a negative one wraps";
  } else {
    finding.message +=
        fmt::format(", which ends {} past its allocation of {} bytes",
                    describe_size(hull.end - base - found->size, operand), found->size);
  }
  if (view.bound.file != nullptr) finding.notes.push_back({view.bound, "it gets its address here"});
  if (!in_slack) {
    finding.notes.push_back({{}, mend});
    if (!survivable) stop(std::move(finding));
    return stop_unless_suppressed(std::move(finding));
  }
  finding.warning = true;
  finding.notes.push_back({{}, "that is within aclrtMalloc's slack, which a view may not have"});
  report(std::move(finding));
}

void check_gm(Core& core, const char* name, const Operand& operand, Range hull, Loc loc) {
  std::optional<runtime::Allocation> found = allocation_near(core, operand.gm->origin);
  if (!found && operand.gm->origin != 0) found = allocation_near(core, hull.begin);
  const uint64_t base = found ? reinterpret_cast<uintptr_t>(found->base) : 0;
  if (!found || found->freed || !found->on_device() || hull.begin < base ||
      hull.end <= hull.begin || hull.end > base + found->size) {
    report_outside_gm(core, name, operand, hull, found, loc);
  }
}

void check_operand(Core& core, const char* name, const Operand& operand, Range hull, Loc loc) {
  if (hull.begin == hull.end) return;
  (operand.gm != nullptr ? check_gm : check_local)(core, name, operand, hull, loc);
  if (operand.alignment > 1 && (operand.start() & (operand.alignment - 1)) != 0) {
    report_misaligned(core, name, operand, hull, loc);
  }
}

[[noreturn, gnu::cold]] void report_unreachable(const Instruction& instruction,
                                                const Operand& operand) {
  stop(Fault::kBadParameter, instruction.loc,
       fmt::format("{} of {} lies in {}, which that pipe does not reach", operand.name,
                   describe(instruction.name, instruction.pipe), name_of(operand.space())),
       "check the TPosition of the tensor's queue or buffer");
}

/// Whether a cube core has come to code for the vector cores. That then runs on a UB which nothing
/// else sees, and means nothing.
bool is_idle(const Core& core, const Instruction& instruction) {
  return core.id.kind == CoreKind::kCube && !instruction.operands.empty() &&
         instruction.operands.front().space() == Space::kUb &&
         !runs_here(CoreKind::kVector, instruction.name, instruction.loc);
}

/// The checker has objected to this use of unwritten memory. Whoever carries on all the same gets a
/// device on which it happens to be zero, and no further findings from the same cause.
void start_from_zero(Core& core, const Operand& target) {
  for_each_unwritten(core, target, [&](Range run) {
    core.scheduler().in_turn(core, [&] { runtime::clear_unwritten({run.begin, run.end}); });
  });
}

bool same_geometry(const Operand& a, const Operand& b) {
  return a.local.offset == b.local.offset && a.lane_bits == b.lane_bits &&
         a.block_stride == b.block_stride && a.repeat_stride == b.repeat_stride;
}

/// The vector pipe fetches a repeat's sources before the previous repeat has landed.
void check_overlap(const Core& core, const Instruction& instruction, const Operand& destination,
                   const Operand& source) {
  const Range hull = hull_of(source);
  const uint32_t repeats = std::min(source.lanes.repeats, destination.lanes.repeats);
  if (repeats < 2 || !hull.overlaps(hull_of(destination))) return;
  std::vector<uint8_t> written(hull.size());
  const auto part = [&](Range range) {
    const uint64_t begin = std::clamp(range.begin, hull.begin, hull.end);
    return std::span(written).subspan(begin - hull.begin,
                                      std::clamp(range.end, hull.begin, hull.end) - begin);
  };
  std::optional<Range> clash;
  uint32_t repeat = 1;
  for (; repeat < repeats && !clash; ++repeat) {
    for_each_range(destination, repeat - 1,
                   [&](Range range) { std::ranges::fill(part(range), 1); });
    for_each_range(source, repeat, [&](Range range) {
      if (std::memchr(part(range).data(), 1, range.size()) != nullptr) clash = range;
    });
  }
  if (!clash) return;
  stop_unless_suppressed(
      {Fault::kBadParameter,
       instruction.loc,
       fmt::format("repeat {} of {} reads {} as {}, which an earlier repeat overwrites", repeat - 1,
                   instruction.name, describe_range(core, source, *clash), source.name),
       {{{}, "let source and destination coincide exactly, or use another buffer"}}});
}

void check_overlaps(const Core& core, const Instruction& instruction) {
  const Operand& destination = instruction.operands.front();
  if (!destination.writes()) return;
  for (const Operand& source : instruction.operands.subspan(1)) {
    if (source.reads() && !source.may_overlap && source.local.buffer == destination.local.buffer &&
        !same_geometry(source, destination)) {
      check_overlap(core, instruction, destination, source);
    }
  }
}

}  // namespace

Range hull_of_sparse(const Operand& operand) {
  const Lanes& lanes = operand.lanes;
  const uint64_t start = operand.start();
  // Strides are not negative, so the ends lie in the first repeat and in the last two.
  Range hull{UINT64_MAX, 0};
  for (const uint32_t repeat : {0U, std::max(lanes.repeats, 2U) - 2, lanes.repeats - 1}) {
    for_each_range(operand, repeat, [&](Range range) {
      hull = {std::min(hull.begin, range.begin - start), std::max(hull.end, range.end - start)};
    });
  }
  return hull.end == 0 ? Range{} : Range{start + hull.begin, start + hull.end};
}

std::optional<runtime::Allocation> allocation_near(const Core& core, uintptr_t address) {
  for (const runtime::Allocation& known : core.allocations) {
    if (address - reinterpret_cast<uintptr_t>(known.base) <= static_cast<uint64_t>(known.size)) {
      return known;
    }
  }
  const auto found = runtime::find_allocation(reinterpret_cast<const void*>(address));
  if (found) {
    if (core.allocations.size() == kCachedAllocations) core.allocations.clear();
    core.allocations.push_back(*found);
  }
  return found;
}

void for_each_unwritten(const Core& core, const Operand& gm, FunctionRef<void(Range)> visit) {
  const std::optional<runtime::Allocation> block = allocation_near(core, gm.gm->origin);
  if (!block || !block->on_device()) return;
  for_each_range(gm, [&](Range range) {
    while (!range.empty()) {
      const ByteRange run =
          runtime::find_unwritten({range.begin, range.end}, *block, gm.lane_bits / 8);
      if (run.begin == run.end) break;
      visit({run.begin, run.end});
      range.begin = run.end;
    }
  });
}

void check_operand(Core& core, const char* name, const Operand& operand, Loc loc) {
  check_operand(core, name, operand, hull_of(operand), loc);
}

void announce(Core& core, const Instruction& instruction) {
  if (core.reach) {
    tell_within_reach(core, instruction);
  } else {
    core.tell(&Observer::on_instruction, instruction);
  }
  if (core.findings.empty()) return;
  for (const Operand& operand : instruction.operands) {
    const bool used = operand.use == Use::kUpdate || instruction.flow == Flow::kConsume;
    if (operand.gm != nullptr && operand.reads() && used &&
        is_reported(Fault::kUninitializedRead, instruction.loc)) {
      start_from_zero(core, operand);
    }
  }
}

uint8_t* issue(const Instruction& instruction) {
  Core& core = this_core();
  if (core.overdue) stop(overdue_finding(instruction.loc));
  settle_raw_update(core);
  ++core.instructions;
  core.reach.reset();
  if (instruction.pipe == Pipe::kScalar) {
    core.polling.looked = true;
  } else {
    core.waivers.revoke();
  }
  for (const Operand& operand : instruction.operands) {
    if (!reaches(instruction.pipe, operand.space())) report_unreachable(instruction, operand);
    const Range hull = hull_of(operand);
    check_operand(core, instruction.name, operand, hull, instruction.loc);
    if (operand.gm != nullptr && !core.reach)
      watch_progress(core, instruction.pipe, *operand.gm, operand.writes(), hull, instruction.loc);
  }
  if (instruction.pipe == Pipe::kVector && instruction.operands.size() > 1) {
    check_overlaps(core, instruction);
  }
  if (!is_idle(core, instruction)) announce(core, instruction);
  return core.memory();
}

void issue_move(const Instruction& instruction, const std::function<void(uint8_t*)>& move) {
  uint8_t* memory = issue(instruction);
  const Core& core = this_core();
  if (is_idle(core, instruction)) return;
  core.tell(&Observer::on_move, instruction, move);
  move(memory);
}

const uint8_t* read_control(const char* name, const Operand& operand, Loc loc) {
  Core& core = this_core();
  check_operand(core, name, operand, loc);
  // Offsets of zero keep the instruction within its buffers.
  const auto clear = [&](Range range) {
    std::memset(core.memory() + range.begin, 0, range.size());
  };
  core.tell(&Observer::on_control, name, operand, loc, FunctionRef<void(Range)>(clear));
  return core.memory() + operand.local.offset;
}

}  // namespace jumar::aicore
