// The functions that code built by jumar calls without knowing it: see toolchain/instrument.h.
#include <cxxabi.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <fmt/core.h>

#include "aicore/machine/contain.h"
#include "aicore/machine/raw.h"
#include "aicore/machine/unset.h"
#include "runtime/host_access.h"

namespace jumar::aicore {
namespace {

/// It runs before nearly every access of the program, so the usual cases leave at once.
template <Use use>
[[gnu::always_inline]] inline void watch(const void* pointer, size_t bytes, void* code) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  Core* const core = running_core;
  if (core == nullptr) {
    if (!runtime::forbidden_to_host.may_hold(address)) return;
    runtime::check_host_access({address, address + bytes},
                               use == Use::kRead ? runtime::Effect::reads : runtime::Effect::writes,
                               code);
  } else if (address - core->raw.stack.begin >= core->raw.stack.size()) {
    Range& vouched = core->raw.vouched;
    const Range range{address, address + bytes};
    if (!vouched.holds(range)) return raw_access(*core, range, use, code);
    if (range.end == vouched.end) vouched = {};
  } else if (use == Use::kRead && is_unset(pointer, bytes)) {
    warn_of_unset_variable(pointer, bytes, code);
  }
}

/// Either end may be null.
void watch_copy(void* to, const void* from, size_t bytes, void* code) {
  if (bytes == 0) return;
  // A copy of a variable that was never set is no use of it.
  const bool own = running_core != nullptr &&
                   running_core->raw.stack.overlaps(
                       {reinterpret_cast<uintptr_t>(from), reinterpret_cast<uintptr_t>(from) + 1});
  if (from != nullptr && !own) watch<Use::kRead>(from, bytes, code);
  if (to != nullptr) watch<Use::kWrite>(to, bytes, code);
}

void refuse_in_kernel(std::string message) {
  if (running_core == nullptr) return;
  report({Fault::kAssertion, {}, std::move(message)});
  Containment::abandon();
}

}  // namespace
}  // namespace jumar::aicore

using namespace jumar::aicore;

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

// A build with a sanitizer has that one's, and instruments nothing itself.
#ifndef JUMAR_SANITIZED
#define JUMAR_WATCH(name, use, bytes, ...)                                      \
  void __asan_##name##_noabort(const void* address __VA_OPT__(, __VA_ARGS__)) { \
    watch<Use::use>(address, bytes, __builtin_return_address(0));               \
  }
JUMAR_WATCH(load1, kRead, 1)
JUMAR_WATCH(load2, kRead, 2)
JUMAR_WATCH(load4, kRead, 4)
JUMAR_WATCH(load8, kRead, 8)
JUMAR_WATCH(load16, kRead, 16)
JUMAR_WATCH(loadN, kRead, bytes, size_t bytes)
JUMAR_WATCH(store1, kWrite, 1)
JUMAR_WATCH(store2, kWrite, 2)
JUMAR_WATCH(store4, kWrite, 4)
JUMAR_WATCH(store8, kWrite, 8)
JUMAR_WATCH(store16, kWrite, 16)
JUMAR_WATCH(storeN, kWrite, bytes, size_t bytes)

void __asan_handle_no_return() {}
void __asan_before_dynamic_init(const char* /*module*/) {}
void __asan_after_dynamic_init() {}
#endif

void* __wrap_memcpy(void* to, const void* from, size_t bytes) {
  watch_copy(to, from, bytes, __builtin_return_address(0));
  return std::memcpy(to, from, bytes);
}

void* __wrap_memmove(void* to, const void* from, size_t bytes) {
  watch_copy(to, from, bytes, __builtin_return_address(0));
  return std::memmove(to, from, bytes);
}

void* __wrap_memset(void* to, int value, size_t bytes) {
  watch_copy(to, nullptr, bytes, __builtin_return_address(0));
  return std::memset(to, value, bytes);
}

size_t __wrap_fread(void* to, size_t size, size_t count, FILE* file) {
  watch_copy(to, nullptr, size * count, __builtin_return_address(0));
  return std::fread(to, size, count, file);
}

size_t __wrap_fwrite(const void* from, size_t size, size_t count, FILE* file) {
  watch_copy(nullptr, from, size * count, __builtin_return_address(0));
  return std::fwrite(from, size, count, file);
}

#define JUMAR_REFUSE_EXIT(name)                                              \
  [[noreturn]] void __wrap_##name(int status) {                              \
    refuse_in_kernel(fmt::format("the kernel calls " #name "({})", status)); \
    name(status);                                                            \
  }
JUMAR_REFUSE_EXIT(exit)
JUMAR_REFUSE_EXIT(_exit)
JUMAR_REFUSE_EXIT(_Exit)
JUMAR_REFUSE_EXIT(quick_exit)

// <assert.h> hides it under NDEBUG.
__attribute__((noreturn)) void __assert_fail(const char*, const char*, unsigned,
                                             const char*) noexcept;

[[noreturn]] void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function) {
  refuse_in_kernel(fmt::format("assert({}) fails", condition));
  __assert_fail(condition, file, line, function);
}

[[noreturn]] void __wrap___cxa_throw(void* object, std::type_info* type, void (*destroy)(void*)) {
  Containment::note_throw();
  abi::__cxa_throw(object, type, destroy);
}
}
// NOLINTEND(bugprone-reserved-identifier)
