#include "aicore/machine/contain.h"
#include "jumar/kernel/control.h"

#include <execinfo.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "aicore/machine/grid.h"
#include "aicore/machine/raw.h"
#include "core/error.h"
#include "core/limits.h"
#include "report/interruption.h"

namespace jumar::aicore {
namespace {

// A mapping is: moat, stack, guard, local memories, guard. A device has 32 KiB of stack; code
// built without optimisation needs far more.
constexpr size_t kGuardBytes = 1 << 20;
constexpr size_t kStackBytes = 1 << 20;
constexpr size_t kLocalOffset = kStackBytes + kGuardBytes;  // from the stack
constexpr size_t kSignalStackBytes = 256 << 10;

/// The watchdog counts the thread's CPU time, so a pause in a debugger does not alarm it. Its
/// signal is one that gdb passes on silently.
constexpr int kWatchdogSignal = SIGVTALRM;
/// An overdue core is stopped at its next instruction. If none comes, it is torn out of its loop.
constexpr int kTicksOfGrace = 4;

constexpr std::array kSignals{SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, kWatchdogSignal};
std::array<struct sigaction, NSIG> previous_actions;

[[gnu::tls_model("initial-exec")]] thread_local constinit Containment* current = nullptr;

/// One large array can step over a narrow guard, into another core's memory.
size_t moat_bytes() {
  static const size_t bytes = address_limit() ? kGuardBytes : 64 * kGuardBytes;
  return bytes;
}

size_t mapping_bytes() { return moat_bytes() + kLocalOffset + kLocalBytes + kGuardBytes; }

struct SpareMappings {
  std::mutex mutex;
  std::vector<std::byte*> mappings;
};

SpareMappings& spare_mappings() {
  static SpareMappings* const instance = [] {
    const auto unlock = [] { instance->mutex.unlock(); };
    pthread_atfork([] { spare_mappings().mutex.lock(); }, unlock, unlock);
    return new SpareMappings;
  }();
  return *instance;
}

/// Treats a signal that is not a kernel's as if jumar were not there.
void pass_on(int signal, siginfo_t* info, void* context) {
  const struct sigaction& previous = previous_actions[signal];
  if ((previous.sa_flags & SA_SIGINFO) != 0) return previous.sa_sigaction(signal, info, context);
  if (previous.sa_handler == SIG_IGN) return;
  if (previous.sa_handler != SIG_DFL) return previous.sa_handler(signal);
  sigaction(signal, &previous, nullptr);
  raise(signal);
}

constexpr const char* kBadDivision = "an integer is divided by zero, or the quotient overflows";

/// A device does not trap. The kernel's own code is at fault, so it holds no lock.
bool survives_division(void* context) {
  const Loc loc = loc_of_code(jumar::report::interrupted_code(context) + 1);
  if (!carries_on(Fault::kBadParameter, loc) || !jumar::report::skip_division(context))
    return false;
  report({.fault = Fault::kBadParameter, .loc = loc, .message = kBadDivision, .survived = true});
  return true;
}

/// For a kernel that jumar did not link, whose `exit` is the real one. The handlers that follow
/// would wait for this very kernel.
void leave_at_once(int /*status*/, void* /*unused*/) {
  if (running_core == nullptr) return;
  std::fprintf(stderr, "%s: error: assertion: the kernel calls exit\n",
               running_core->grid.launch.name);
  std::fflush(nullptr);
  _exit(1);
}

}  // namespace

CoreMemory::CoreMemory() {
  SpareMappings& spare = spare_mappings();
  if (const std::scoped_lock lock(spare.mutex); !spare.mappings.empty()) {
    mapping_ = spare.mappings.back();
    spare.mappings.pop_back();
    return;
  }
  void* mapping = mmap(nullptr, mapping_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mapping_ = static_cast<std::byte*>(mapping);
  const auto open = [](void* begin, size_t bytes) {
    return mprotect(begin, bytes, PROT_READ | PROT_WRITE) == 0;
  };
  const auto open_space = [&](const SpaceInfo& space) {
    return open(local() + space.base, space.size.largest());
  };
  if (mapping == MAP_FAILED || !open(stack().data(), kStackBytes) ||
      !std::ranges::all_of(kLocalSpaces, open_space)) {
    if (mapping != MAP_FAILED) munmap(mapping, mapping_bytes());
    fail(Status::out_of_memory, "this machine has no memory left for another simulated core");
  }
}

CoreMemory::~CoreMemory() {
  SpareMappings& spare = spare_mappings();
  const std::scoped_lock lock(spare.mutex);
  spare.mappings.push_back(mapping_);
}

std::span<std::byte> CoreMemory::stack() const { return {mapping_ + moat_bytes(), kStackBytes}; }
uint8_t* CoreMemory::local() const {
  return reinterpret_cast<uint8_t*>(stack().data() + kLocalOffset);
}

void Containment::make_current(Containment* containment) {
  if (current != nullptr) current->variables_.save();
  current = containment;
  running_core = containment != nullptr ? &containment->core_ : nullptr;
  if (running_core == nullptr) return;
  containment->variables_.load();
  block_idx = running_core->id.block;
  block_num = running_core->grid.launch.blocks;
}

bool Containment::run(FunctionRef<void()> kernel) noexcept {
  const auto stack = reinterpret_cast<uintptr_t>(memory_.stack().data());
  core_.raw.stack = {stack, stack + kStackBytes};
  if (sigsetjmp(escape_, 0) != 0) {
    if (signal_ != 0) report(explain_signal());
    return false;
  }
  try {
    armed_ = 1;
    kernel();
    armed_ = 0;
    return true;
  } catch (const Stopped&) {
    armed_ = 0;
  } catch (const std::exception& error) {
    armed_ = 0;
    report({.fault = Fault::kAssertion,
            .message = fmt::format("the kernel threw an exception: {}", error.what()),
            .calls = kept_calls()});
  } catch (...) {
    armed_ = 0;
    report({.fault = Fault::kAssertion,
            .message = "the kernel threw an exception",
            .calls = kept_calls()});
  }
  return false;
}

void Containment::abandon() {
  current->armed_ = 0;
  siglongjmp(current->escape_, 1);
}

void Containment::note_throw() {
  if (current != nullptr) current->keep_calls();
}

void Containment::keep_calls() {
  call_count_ = backtrace(calls_.data(), static_cast<int>(calls_.size()));
  // The kernel's lines are told by the simulator's call of it, which a deep stack has pushed out.
  if (call_count_ == std::ssize(calls_)) calls_.back() = reinterpret_cast<void*>(&pass_on);
}

std::vector<void*> Containment::kept_calls() const {
  std::vector<void*> calls(calls_.begin(), calls_.begin() + call_count_);
  calls.erase(std::unique(calls.begin(), calls.end()), calls.end());  // a recursion
  return calls;
}

void Containment::handle(int signal, siginfo_t* info, void* context) {
  Containment* self = current != nullptr && current->armed_ != 0 ? current : nullptr;
  if (signal == kWatchdogSignal) {
    if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &previous_actions) {
      return pass_on(signal, info, context);
    }
    if (self == nullptr || ++self->core_.idle_ticks <= kTicksPerTimeout) return;
    self->core_.overdue = true;
    const int attempt = self->core_.idle_ticks - kTicksPerTimeout - kTicksOfGrace;
    if (attempt <= 0 || jumar::report::postpone_escape(*info, context, attempt)) return;
  } else if (self == nullptr || (info->si_code <= 0 && info->si_pid != getpid())) {
    return pass_on(signal, info, context);
  } else if (signal == SIGFPE && survives_division(context)) {
    return;
  }
  self->armed_ = 0;
  self->signal_ = signal;
  self->address_ = reinterpret_cast<uintptr_t>(info->si_addr);
  self->keep_calls();

  const mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  self->stack_pointer_ = machine.gregs[REG_RSP];
#else
  self->stack_pointer_ = machine.sp;
#endif
  // The other entries are return addresses, which lie just after their instruction.
  char* const interrupted = jumar::report::interrupted_code(context);
  std::replace(self->calls_.begin(), self->calls_.end(), static_cast<void*>(interrupted),
               static_cast<void*>(interrupted + 1));
  siglongjmp(self->escape_, 1);
}

Finding Containment::explain_signal() const {
  Finding finding;
  switch (signal_) {
    case kWatchdogSignal: finding = overdue_finding({}); break;
    case SIGFPE: finding = {Fault::kBadParameter, {}, kBadDivision}; break;
    case SIGABRT: finding = {Fault::kAssertion, {}, "the kernel calls abort"}; break;
    case SIGILL:
    case SIGTRAP:
      finding = {Fault::kAssertion,
                 {},
                 "the kernel traps, or a function ends without returning its value"};
      break;
    default: finding = explain_access();
  }
  finding.calls = kept_calls();
  return finding;
}

Finding Containment::explain_access() const {
  const auto near = [&](const void* begin, size_t bytes) {
    return address_ + kGuardBytes - reinterpret_cast<uintptr_t>(begin) < bytes + 2 * kGuardBytes;
  };
  Finding finding{Fault::kGmOutOfBounds};
  if (stack_pointer_ < core_.raw.stack.begin || near(memory_.stack().data(), 0)) {
    finding = {Fault::kUbOverflow,
               {},
               fmt::format("the kernel overflows its stack of {} KiB", kStackBytes >> 10),
               {{{}, "keep large arrays in UB, and do not recurse"}}};
  } else if (near(memory_.local(), kLocalBytes)) {
    const auto offset =
        static_cast<int64_t>(address_ - reinterpret_cast<uintptr_t>(memory_.local()));
    // No vector core has a pointer into the cube's memories, so its own have strayed from UB.
    const SpaceInfo& space = info(
        core_.id.kind == CoreKind::kCube ? space_at(std::max<int64_t>(offset, 0)) : Space::kUb);
    finding = {space.out_of_bounds,
               {},
               fmt::format("a raw pointer touches byte {} of {}, which has {}", offset - space.base,
                           space.name, space.size.on(core_.soc))};
  } else if (const auto allocation = allocation_near(core_, address_)) {
    finding.message =
        fmt::format("a raw pointer touches byte {} of an allocation of {} bytes",
                    static_cast<int64_t>(address_ - reinterpret_cast<uintptr_t>(allocation->base)),
                    allocation->size);
  } else {
    finding.message =
        fmt::format("a raw pointer touches {:#x}, where there is no memory", address_);
  }
  return finding;
}

Finding overdue_finding(Loc loc) {
  return {Fault::kDeadlock,
          loc,
          fmt::format("the kernel is still running here after {} s without progress",
                      this_core().grid.settings.timeout),
          {{{}, "if it is only slow, raise the limit with --timeout or JUMAR_TIMEOUT"}}};
}

Watch::Watch(double timeout) : signal_stack_(new std::byte[kSignalStackBytes]) {
  [[maybe_unused]] static const bool installed = [] {
    current_calls();  // loads the unwinder, which a signal handler could not do
    on_exit(leave_at_once, nullptr);
    struct sigaction action{};
    action.sa_sigaction = Containment::handle;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (const int signal : kSignals) sigaction(signal, &action, &previous_actions[signal]);
    return true;
  }();
  const stack_t stack{.ss_sp = signal_stack_.get(), .ss_flags = 0, .ss_size = kSignalStackBytes};
  sigaltstack(&stack, &previous_stack_);

  const auto tick = static_cast<int64_t>(timeout * 1e9 / kTicksPerTimeout);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = kWatchdogSignal;
  event.sigev_value.sival_ptr = &previous_actions;
  event._sigev_un._tid = static_cast<pid_t>(syscall(SYS_gettid));
  timer_t timer{};
  if (tick == 0 || timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0) return;
  timer_ = timer;
  const timespec period{tick / 1'000'000'000, tick % 1'000'000'000};
  const itimerspec schedule{period, period};
  timer_settime(timer, 0, &schedule, nullptr);
}

Watch::~Watch() {
  if (timer_) timer_delete(*timer_);
  sigaltstack(&previous_stack_, nullptr);
}

}  // namespace jumar::aicore
