#include "report/interruption.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <ctime>
#include <exception>

#include "report/source.h"

namespace jumar::report {
namespace {

/// A loop around `printf` spends only about a hundredth of its time in its own code.
constexpr int kMaxAttempts = 2000;
constexpr timespec kRetryAfter{0, 1'000'000};

bool may_hold_lock(const void* code) {
  const void* module = module_of(code);
  const auto has = [&](auto* function) {
    return module == module_of(reinterpret_cast<void*>(function));
  };
  return has(&getpid) || has(&std::terminate) || has(&may_hold_lock);
}

}  // namespace

char* interrupted_code(const void* context) {
  const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
  return reinterpret_cast<char*>(registers.gregs[REG_RIP]);
#else
  return reinterpret_cast<char*>(registers.pc);
#endif
}

bool skip_division([[maybe_unused]] void* context) {
#if defined(__x86_64__)
  const auto* next = reinterpret_cast<const uint8_t*>(interrupted_code(context));
  int bits = 32;
  if (*next == 0x66) bits = 16, ++next;
  if (*next >> 4 == 4) bits = (*next++ & 8) != 0 ? 64 : bits;  // REX
  if (*next >> 1 != 0xf6 >> 1) return false;
  if (*next++ == 0xf6) bits = 8;
  const int mode = *next >> 6;
  int base = *next++ & 7;
  if (mode != 3 && base == 4) base = *next++ & 7;  // SIB
  next += mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0;

  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  greg_t& quotient = registers[REG_RAX];
  greg_t& remainder = registers[REG_RDX];
  // Narrow results leave the rest of their registers alone, and a byte's remainder is in AH.
  const greg_t kept = bits <= 16 ? ~greg_t{0xffff} : 0;
  const auto dividend =
      static_cast<greg_t>(static_cast<uint64_t>(quotient) << (64 - bits) >> (64 - bits));
  quotient = (quotient & kept) | (bits == 8 ? dividend << 8 : 0);
  if (bits != 8) remainder = (remainder & kept) | dividend;
  registers[REG_RIP] = reinterpret_cast<greg_t>(next);
  return true;
#else
  return false;
#endif
}

bool postpone_escape(const siginfo_t& alarm, const void* context, int attempt) {
  if (attempt >= kMaxAttempts || !may_hold_lock(interrupted_code(context))) return false;
  // A signal names its timer by the system's id, which the C library's functions do not take.
  itimerspec schedule{};
  if (syscall(SYS_timer_gettime, alarm.si_timerid, &schedule) != 0) return false;
  schedule.it_value = kRetryAfter;
  return syscall(SYS_timer_settime, alarm.si_timerid, 0, &schedule, nullptr) == 0;
}

}  // namespace jumar::report
