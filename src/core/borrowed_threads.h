// A framework's OpenMP threads spin for milliseconds after each of its operators. The pool's would
// have to fight them for the CPUs, so a call that comes from the framework borrows them instead.
#pragma once

#include <cstdint>

#include "core/function_ref.h"

namespace jumar {

/// Entry points that the GNU, LLVM and Intel OpenMP runtimes all have.
struct OpenMp {
  void (*parallel)(void (*work)(void*), void* data, unsigned threads, unsigned flags) = nullptr;
  int (*max_threads)() = nullptr;
  int (*thread_number)() = nullptr;

  /// The runtime that a library, which must be loaded already, uses. Empty if there is none.
  static OpenMp used_by(const char* library);
};

/// While this lives, `parallel_for` on its thread uses that runtime's threads, as many as the
/// runtime allows the caller. In a forked child, where OpenMP hangs, the caller works alone.
/// Borrowing from an empty runtime changes nothing.
class BorrowedThreads {
 public:
  explicit BorrowedThreads(const OpenMp& runtime);
  ~BorrowedThreads();
  BorrowedThreads(const BorrowedThreads&) = delete;
  BorrowedThreads& operator=(const BorrowedThreads&) = delete;

  /// The calling thread's, or null.
  static const BorrowedThreads* current();

  int count() const { return count_; }
  /// Runs `task(0)` to `task(tasks - 1)`, and rethrows the exception of the first that threw.
  void run(int64_t tasks, FunctionRef<void(int64_t)> task) const;

 private:
  BorrowedThreads(const OpenMp& runtime, int count);

  OpenMp runtime_;
  int count_;
  const BorrowedThreads* outer_;
};

}  // namespace jumar
