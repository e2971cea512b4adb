// The state of one core while it runs its part of one block of a kernel.
#pragma once

#include <atomic>
#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "aicore/machine/finding.h"
#include "aicore/machine/instruction.h"
#include "aicore/machine/observer.h"
#include "aicore/machine/spaces.h"
#include "aicore/units/vector/registers.h"
#include "core/soc.h"
#include "jumar/kernel/copy.h"
#include "jumar/kernel/pipe.h"
#include "jumar/launch.h"
#include "runtime/memory.h"

namespace jumar::aicore {

class Grid;
namespace cube {
struct Unit;
}

/// Scalar accesses to global memory pass through a cache with lines of this size.
inline constexpr uint64_t kCacheLineBytes = 64;

/// What local memory holds where nothing was written: finite in every type, but not zero.
inline constexpr int kGarbageByte = 0xcd;

constexpr uint64_t whole_blocks(uint64_t bytes) {
  return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
}

/// One piece of local memory: a TBuf, or one of a queue's buffers.
struct Buffer {
  enum class State : uint8_t { kDropped, kFree, kHeld, kQueued };

  State state = State::kDropped;
  Space space = Space::kUb;
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t pool = 0;
  uint32_t queue = 0;        // 0 for a TBuf
  uint32_t first_lease = 0;  // a tensor with an earlier lease is from before a Reset
  uint32_t lease = 0;        // of the tensor that is out; 0 if none is
  bool was_queued = false;
  AscendC::TTagType tag = 0;
  std::optional<Pipe> waiter{};  // the pipe that has yet to wait for this buffer's event
  Token event = kFlagTokens;     // the flag that the event takes meanwhile, if one was free
  bool exposed = false;          // whether the kernel has had a raw pointer to it
  Loc created{};
  Loc allocated{};
  Loc freed{};

  /// All of it, for the tensor that is out. `index` is its own, in `Layout::buffers`.
  LocalView view(uint32_t index) const { return {begin, begin, end, index, lease, space}; }
};

struct Queue {
  uint32_t serial = 0;  // 0 once dropped
  uint32_t pool = 0;
  Route route{};
  int32_t depth = 0;
  std::vector<uint32_t> buffers{};
  uint32_t cursor = 0;  // where AllocTensor starts to look
  std::vector<uint32_t> queued{};
  Loc created{};
};

/// A range from which buffers are cut: a whole memory for the TPipe, or a TBufPool.
struct Arena {
  uint32_t serial = 0;  // 0 once dropped
  uint32_t parent = 0;
  Space space = Space::kUb;
  uint32_t begin = 0;
  uint32_t next = 0;
  uint32_t end = 0;
};

/// One of a core's memories.
struct Memory {
  Arena whole{};
  uint32_t prepared = 0;  // the addresses below this have been given their arbitrary first contents
  uint32_t peak = 0;      // the end of all that was ever taken
};

/// How the kernel has divided its memories. Entry 0 of each vector stands for none.
struct Layout {
  explicit Layout(const Soc& soc);

  Memory& operator[](Space space) { return memories[index(space)]; }
  const Memory& operator[](Space space) const { return memories[index(space)]; }

  std::array<Memory, kSpaces> memories{};
  std::vector<Buffer> buffers{1};
  std::vector<Queue> queues{1};
  std::vector<Arena> pools{1};
  uint32_t serial = 0;  // the latest number given to a lease, a queue or a pool
  void* pipe = nullptr;
  Loc pipe_created{};
  Loc last_reset{};
};

/// A WaitFlag that came before its SetFlag. Only its own pipe stalls, so one may still follow.
struct EarlyWait {
  Token token = 0;
  Loc loc{};
  std::vector<void*> calls{};
  std::bitset<kPipes> stalled{};
  std::vector<Token> held_up{};  // signalled from a stalled pipe
};

struct Flags {
  std::array<Loc, kFlagTokens> set{};  // by token; no file while the flag is clear
  std::array<std::bitset<kFlagIds>, kPipes * kPipes> reserved{};  // by the pair of pipes
  std::vector<EarlyWait> early;
  std::vector<Token> surplus;  // second sets that the kernel has carried on from
};

/// The recent traffic with global memory, by which a core that polls is recognised.
struct Polling {
  Range read;
  uint64_t last_store = 0;
  uint32_t effort = 0;  // spent on `read` since it last grew, or since the core last yielded
  uint64_t stores = 0;
  std::vector<std::pair<Loc, Loc>> small_stores;  // the lines and tensors that have had one
  bool looked = false;  // whether the scalar pipe has run since the core last yielded
  uint64_t yields = 0;  // since any core last stored
  size_t state = 0;     // a hash of the core at one of them
  uint64_t since = 0;   // the launch's count of stores when they began
};

/// What the kernel does through pointers of its own. See raw.h.
struct RawAccesses {
  Range stack;
  Range vouched;  // checked by GetValue or SetValue, which is about to touch it
  std::array<uintptr_t, 32> host_pages{};
  Range loaded;  // in global memory, and perhaps being updated
  uint64_t loaded_value = 0;
  Loc loaded_at{};
  uintptr_t last_load = 0;
};

/// What the observers have waived since the last instruction of another pipe than the scalar one.
struct Waivers {
  /// A waiver, with the bounds and the buffer of the tensor that it is for.
  struct Granted {
    uint32_t begin, end, buffer;
    uint32_t limit;  // of the waived range, which may stop short of `end`
    uint8_t* undefined;
  };
  struct List {
    std::array<Granted, 8> granted{};
    uint32_t count = 0;

    Granted* find(const LocalView& view) {
      for (Granted& one : std::span(granted.data(), count)) {
        if (one.begin == view.begin && one.end == view.end && one.buffer == view.buffer)
          return &one;
      }
      return nullptr;
    }
  };
  List reads, writes;
  int32_t streak = 0;  // of the accesses that were heard of

  List& of(Use use) { return use == Use::kRead ? reads : writes; }
  void revoke() { reads.count = writes.count = streak = 0; }
};

/// Observers get a const one, through which nothing can be changed.
class Core {
 public:
  Core(Grid& grid, uint32_t number, uint8_t* memory);

  /// The start of its local addresses.
  uint8_t* memory() { return memory_; }
  const uint8_t* memory() const { return memory_; }
  Grid& scheduler() { return scheduler_; }

  /// Its number among the cores of its kind.
  uint32_t rank() const;
  /// Whether it has the pipes and memories of this kind of core.
  bool is(CoreKind kind) const { return kind == id.kind || !soc.traits().separate_cores; }

  const Grid& grid;
  const Soc& soc;
  const uint32_t number;  // among all the cores of the launch
  const CoreId id;

  TaskType::Source declared{};  // the strongest claim to a task type that it has come across
  vec::Registers vector{};
  std::shared_ptr<cube::Unit> cube{};  // made on first use
  Layout layout{soc};
  Flags flags{};
  Atomic atomic = Atomic::kNone;
  Element atomic_type = Element::kFloat;
  std::optional<uint64_t> pad_value{};
  uint8_t* system_workspace = nullptr;

  std::map<MeetingId, uint32_t> arrivals{};  // how often it came to each place, and left it
  std::map<MeetingId, uint32_t> departures{};
  Polling polling{};
  std::optional<Range> reach{};  // set while an instruction strays: what it may touch of GM
  RawAccesses raw{};
  Waivers waivers{};
  mutable std::vector<runtime::Allocation> allocations{};  // a cache of those that it has touched
  uint64_t instructions = 0;
  std::array<std::pair<uint64_t, uint64_t>, 16> streams{};  // by line: a copy's address and jump

  std::vector<std::unique_ptr<Observer>> observers{};
  std::vector<Finding> findings{};

  // The watchdog counts ticks, and reaching further into global memory than before resets them.
  // That cannot go on forever. Lines share the entries of `furthest`.
  std::array<uint64_t, 16> furthest{};
  std::atomic<int> idle_ticks = 0;
  std::atomic<bool> overdue = false;

  /// Calls `method` on each observer.
  template <typename Method, typename... Arguments>
  void tell(Method method, const Arguments&... arguments) const {
    for (const auto& observer : observers) ((*observer).*method)(arguments...);
  }

 private:
  Grid& scheduler_;
  uint8_t* memory_;
};

/// The core that this thread is running, or null outside a kernel.
[[gnu::tls_model("initial-exec")]] extern thread_local constinit Core* running_core;

[[noreturn]] void fail_outside_kernel();

inline Core& this_core() {
  Core* core = running_core;
  if (core == nullptr) fail_outside_kernel();
  return *core;
}

/// Unwinds a core's stack after a finding that it cannot survive.
struct Stopped {};

// issue.cpp
/// The checks of `issue` on one operand of the instruction `name`.
void check_operand(Core& core, const char* name, const Operand& operand, Loc loc);
/// The last step of `issue`, for an instruction that has passed its checks: tells the observers.
void announce(Core& core, const Instruction& instruction);
/// The allocation that an address lies in or next to.
std::optional<runtime::Allocation> allocation_near(const Core& core, uintptr_t address);
/// Visits the parts of an operand in global memory that nothing has written.
void for_each_unwritten(const Core& core, const Operand& gm, FunctionRef<void(Range)> visit);

// layout.cpp
/// Gives a memory below `end` its arbitrary first contents, unless it has them.
void prepare_local(Core& core, Space space, uint32_t end);

// flags.cpp
void signal(Core& core, Token token, Pipe from);
void await(Core& core, Token token, Pipe to);
/// PipeBarrier<PIPE_ALL>.
void drain_all(Core& core);
/// The flag that a queue's buffer takes for an event: the lowest that nothing else holds.
Token take_queue_flag(Core& core, Pipe from, Pipe to, Loc loc);
/// Reports the flags that a kernel ends with, set or awaited.
void check_flags_at_exit(Core& core);

}  // namespace jumar::aicore
