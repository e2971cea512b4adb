// Contains what no observer sees: a raw pointer that strays, a division by zero, a stack that
// overflows, a call of abort, a loop that never ends.
#pragma once

#include <array>
#include <csetjmp>
#include <csignal>
#include <cstddef>
#include <ctime>
#include <span>

#include "aicore/machine/core.h"
#include "aicore/machine/core_variables.h"
#include "core/function_ref.h"

namespace jumar::aicore {

/// The watchdog of a thread ticks so often within the time that a core is allowed.
inline constexpr int kTicksPerTimeout = 32;

/// A core's stack and local memories, each between inaccessible pages. They are used again.
class CoreMemory {
 public:
  CoreMemory();
  CoreMemory(const CoreMemory&) = delete;
  CoreMemory& operator=(const CoreMemory&) = delete;
  ~CoreMemory();

  std::span<std::byte> stack() const;
  uint8_t* local() const;

 private:
  std::byte* mapping_;
};

/// Runs a kernel on one core, and turns whatever ends it early into a finding.
class Containment {
 public:
  Containment(Core& core, const CoreMemory& memory) : core_(core), memory_(memory) {}

  /// Call it on the core's stack. Returns whether the kernel reached its end.
  bool run(FunctionRef<void()> kernel) noexcept;

  /// Makes this the core that the thread's signals concern; null for none.
  static void make_current(Containment* containment);

  /// Ends the running core, which has had its finding, from where no exception can be thrown.
  [[noreturn]] static void abandon();
  /// Keeps the place of a `throw`, in case it leaves the running kernel.
  static void note_throw();

 private:
  friend class Watch;
  static void handle(int signal, siginfo_t* info, void* context);
  Finding explain_signal() const;
  Finding explain_access() const;
  void keep_calls();
  std::vector<void*> kept_calls() const;

  Core& core_;
  const CoreMemory& memory_;
  CoreVariables variables_;
  sigjmp_buf escape_{};
  volatile std::sig_atomic_t armed_ = 0;
  int signal_ = 0;
  uintptr_t address_ = 0;
  uintptr_t stack_pointer_ = 0;
  std::array<void*, 48> calls_{};
  int call_count_ = 0;
};

/// While it lives, this thread can take signals on a spent stack, and has a watchdog.
class Watch {
 public:
  /// `timeout` is in seconds; 0 for none.
  explicit Watch(double timeout);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  stack_t previous_stack_{};
  std::unique_ptr<std::byte[]> signal_stack_;
  std::optional<timer_t> timer_;
};

/// The finding for a core whose time is up.
Finding overdue_finding(Loc loc);

}  // namespace jumar::aicore
