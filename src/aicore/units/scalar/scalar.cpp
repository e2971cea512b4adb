// What the scalar pipe does by itself: single elements, and questions about the launch.
#include <cstring>

#include "aicore/machine/grid.h"
#include "aicore/machine/raw.h"
#include "aicore/machine/stray.h"
#include "aicore/machine/waivers.h"
#include "jumar/kernel/system.h"

namespace jumar::aicore {
namespace {

using AscendC::TBuffAddr;

Operand element(Use use, uint32_t bytes) {
  return {.name = "this",
          .use = use,
          .lanes = Lanes::prefix(1, 1),
          .lane_bits = 8 * bytes,
          .alignment = 1};
}

void* access(const char* name, Use use, Flow flow, const LocalView& view, uint32_t bytes, Loc loc) {
  Core& core = this_core();
  Operand operand = element(use, bytes);
  operand.local = view;
  if (!issue_waived(core, view, bytes, use, flow)) issue_element(core, name, operand, flow, loc);
  return core.memory() + view.offset;
}

[[gnu::always_inline]] inline void* access(const char* name, Use use, Flow flow, const GmView& view,
                                           uint32_t bytes, Loc loc) {
  Core& core = this_core();
  void* const address = reinterpret_cast<void*>(view.address);
  const bool in_bounds = issue_in_bounds(core, view, bytes, use, loc);
  if (in_bounds && core.observers.empty()) return address;
  Operand operand = element(use, bytes);
  operand.gm = &view;
  operand.may_stray = true;
  const Instruction instruction{name, loc, Pipe::kScalar, flow, {&operand, 1}};
  if (in_bounds) {
    announce(core, instruction);
    return address;
  }
  issue(instruction);
  const bool reached = within_reach(core, {view.address, view.address + bytes}).size() == bytes;
  return reached ? address : nowhere(bytes);
}

/// The caller's own access to the element is then no raw one.
void* vouch_for(void* element, uint32_t bytes) {
  const auto address = reinterpret_cast<uintptr_t>(element);
  this_core().raw.vouched = {address, address + bytes};
  return element;
}

bool is_unmoved(const TBuffAddr& address, const Placement& placement) {
  return address.bufferAddr == placement.address && address.logicPos == placement.position;
}

template <Use use>
void* access(const TBuffAddr& address, const Placement& placement, uint64_t offset, uint32_t bytes,
             Loc loc) {
  const LocalView view = view_of(address, placement, placement.view.type, loc).at(offset);
  return use == Use::kRead ? access("GetValue", use, Flow::kConsume, view, bytes, loc)
                           : access("SetValue", use, Flow::kDefine, view, bytes, loc);
}

/// The element, if the access to it is waived.
template <Use use>
[[gnu::always_inline]] inline uint8_t* access_waived(const TBuffAddr& address,
                                                     const Placement& placement, uint64_t offset,
                                                     uint32_t bytes) {
  Core* core = running_core;
  const LocalView view = placement.view.at(offset);
  const bool waived =
      core != nullptr && is_unmoved(address, placement) &&
      issue_waived(*core, view, bytes, use, use == Use::kRead ? Flow::kConsume : Flow::kDefine);
  return waived ? core->memory() + view.offset : nullptr;
}

// These two are apart so that the short way needs no stack frame.
template <typename Bits>
[[gnu::noinline]] Bits get_slowly(const TBuffAddr& address, const Placement& placement,
                                  uint64_t offset, Loc loc) {
  return load_as<Bits>(access<Use::kRead>(address, placement, offset, sizeof(Bits), loc));
}

template <typename Bits>
[[gnu::noinline]] void set_slowly(const TBuffAddr& address, const Placement& placement,
                                  uint64_t offset, Bits bits, Loc loc) {
  std::memcpy(access<Use::kWrite>(address, placement, offset, sizeof bits, loc), &bits,
              sizeof bits);
}

}  // namespace

LocalView view_of(const TBuffAddr& address, const Placement& placement, Element type, Loc loc) {
  if (is_unmoved(address, placement)) return placement.view;
  const auto position = address.logicPos == kNowhere
                            ? AscendC::TPosition::VECCALC
                            : static_cast<AscendC::TPosition>(address.logicPos);
  LocalView placed = place_tensor(position, address.bufferAddr, 0, loc);
  placed.type = type;
  return placed;
}

void advance(TBuffAddr& address, Placement& placement, uint64_t bytes) {
  const auto skipped = static_cast<uint32_t>(bytes);
  placement.view.offset += skipped;
  placement.address += skipped;
  address.bufferAddr += skipped;
  address.dataLen = bytes < address.dataLen ? address.dataLen - skipped : 0;
}

const void* scalar_load(const TBuffAddr& address, const Placement& placement, uint64_t offset,
                        uint32_t bytes, Loc loc) {
  return vouch_for(access<Use::kRead>(address, placement, offset, bytes, loc), bytes);
}
const void* scalar_load(const GmView& view, uint32_t bytes, Loc loc) {
  return vouch_for(access("GetValue", Use::kRead, Flow::kConsume, view, bytes, loc), bytes);
}
void* scalar_store(const TBuffAddr& address, const Placement& placement, uint64_t offset,
                   uint32_t bytes, Loc loc) {
  return vouch_for(access<Use::kWrite>(address, placement, offset, bytes, loc), bytes);
}
void* scalar_store(const GmView& view, uint32_t bytes, Loc loc) {
  return vouch_for(access("SetValue", Use::kWrite, Flow::kDefine, view, bytes, loc), bytes);
}

template <typename Bits>
Bits scalar_get(const TBuffAddr& address, const Placement& placement, uint64_t offset, Loc loc) {
  const uint8_t* at = access_waived<Use::kRead>(address, placement, offset, sizeof(Bits));
  return at != nullptr ? load_as<Bits>(at) : get_slowly<Bits>(address, placement, offset, loc);
}

template <typename Bits>
void scalar_set(const TBuffAddr& address, const Placement& placement, uint64_t offset, Bits bits,
                Loc loc) {
  uint8_t* at = access_waived<Use::kWrite>(address, placement, offset, sizeof bits);
  if (at == nullptr) return set_slowly(address, placement, offset, bits, loc);
  std::memcpy(at, &bits, sizeof bits);
}

#define JUMAR_SCALAR_ACCESS(Bits)                                              \
  template Bits scalar_get(const TBuffAddr&, const Placement&, uint64_t, Loc); \
  template void scalar_set(const TBuffAddr&, const Placement&, uint64_t, Bits, Loc)
JUMAR_SCALAR_ACCESS(uint8_t);
JUMAR_SCALAR_ACCESS(uint16_t);
JUMAR_SCALAR_ACCESS(uint32_t);
JUMAR_SCALAR_ACCESS(uint64_t);

// A reference counts as whatever cannot raise a false alarm: a read that leaves the element
// defined. Where it is watched, the access through it follows as a raw one.
void* scalar_reference(const LocalView& view, uint32_t bytes, bool watched, Loc loc) {
  void* address = access("operator()", Use::kRead, Flow::kDefine, view, bytes, loc);
  Core& core = this_core();
  if (view.buffer < core.layout.buffers.size()) core.layout.buffers[view.buffer].exposed = true;
  if (!watched)
    core.tell(&Observer::on_contents, Range{view.offset, view.offset + bytes}, Contents::kDefined);
  return address;
}
void* scalar_reference(const GmView& view, uint32_t bytes, Loc loc) {
  void* address = access("operator()", Use::kRead, Flow::kDefine, view, bytes, loc);
  if (this_core().reach) return address;
  this_core().tell(&Observer::on_escape, Range{view.address, view.address + bytes});
  return address;
}

uint64_t report_missing_size(const GmView& view, Loc loc) {
  report({Fault::kUninitializedRead,
          loc,
          "GetSize is asked of a GlobalTensor that was given no size, so a device's answer is "
          "arbitrary",
          {{view.bound, "pass the number of elements here"}}});
  return 0;
}

uint64_t tiling_key() { return this_core().grid.launch.tiling_key; }

void load_tiling(void* to, const void* from, size_t bytes, Loc loc) {
  if (from == nullptr) stop(Fault::kGmOutOfBounds, loc, "the pointer to the tiling data is null");
  if (host_address_behind(reinterpret_cast<uintptr_t>(from)) != 0) {
    stop(Fault::kGmOutOfBounds, loc, "the tiling data is in host memory",
         "copy it to memory from aclrtMalloc, or pass the struct by value");
  }
  size_t present = bytes;
  if (const auto allocation = allocation_near(this_core(), reinterpret_cast<uintptr_t>(from))) {
    if (allocation->freed) stop(Fault::kUseAfterFree, loc, "the host has freed the tiling data");
    const int64_t left = allocation->base + allocation->size - static_cast<const std::byte*>(from);
    present = std::clamp<int64_t>(left, 0, static_cast<int64_t>(bytes));
  }
  std::memset(to, 0, bytes);
  std::memcpy(to, from, present);
}

}  // namespace jumar::aicore

jumar::vec::Registers& jumar::vec::registers() { return aicore::this_core().vector; }

namespace AscendC {

using jumar::aicore::Core;
using jumar::aicore::this_core;

int64_t GetBlockIdx() { return this_core().rank(); }
int64_t GetSubBlockIdx() { return this_core().id.sub; }
int64_t GetSubBlockNum() { return this_core().grid.team.count(this_core().id.kind); }
int64_t GetBlockNum() { return this_core().grid.launch.blocks; }
int64_t GetSystemCycle() {
  ++this_core().polling.stores;  // a loop that watches the clock may end by itself
  return static_cast<int64_t>(this_core().instructions);
}

void InitSocState() {
  Core& core = this_core();
  core.atomic = jumar::aicore::Atomic::kNone;
  core.vector.mask = jumar::vec::kFullMask;
  core.vector.counter_mode = false;
}

uint8_t* GetUserWorkspace(uint8_t* workspace) {
  const Core& core = this_core();
  if (void* user = core.grid.launch.user_workspace) return static_cast<uint8_t*>(user);
  uint8_t* system = core.system_workspace != nullptr ? core.system_workspace : workspace;
  return system == nullptr ? nullptr : system + core.soc.traits().system_workspace_bytes;
}

uint8_t* GetSysWorkSpacePtr() { return this_core().system_workspace; }

void SetSysWorkspace(uint8_t* workspace) {
  if (GetSysWorkSpacePtr() == nullptr) SetSysWorkspaceForce(workspace);
}

void SetSysWorkspaceForce(uint8_t* workspace) { this_core().system_workspace = workspace; }

}  // namespace AscendC
