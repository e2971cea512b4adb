#include "core/borrowed_threads.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <exception>
#include <mutex>

#include "core/options.h"

namespace jumar {
namespace {

thread_local const BorrowedThreads* borrowed = nullptr;
bool forked = false;
// From the start, since the parent may have used OpenMP without ever lending it.
[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] { forked = true; });

int allowance(const OpenMp& runtime) {
  if (runtime.parallel == nullptr || forked) return 1;
  // A team of another size than the framework's would make the runtime end and start threads.
  return options().threads > 1 ? runtime.max_threads() : 1;
}

}  // namespace

OpenMp OpenMp::used_by(const char* library) {
  void* handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return {};
  const OpenMp found{reinterpret_cast<decltype(parallel)>(dlsym(handle, "GOMP_parallel")),
                     reinterpret_cast<decltype(max_threads)>(dlsym(handle, "omp_get_max_threads"))};
  return found.parallel != nullptr && found.max_threads != nullptr ? found : OpenMp{};
}

BorrowedThreads::BorrowedThreads(const OpenMp& runtime)
    : BorrowedThreads(runtime, allowance(runtime)) {}

BorrowedThreads::BorrowedThreads(const OpenMp& runtime, int count)
    : runtime_(runtime), count_(count), outer_(borrowed) {
  if (runtime.parallel != nullptr) borrowed = this;
}

BorrowedThreads::~BorrowedThreads() { borrowed = outer_; }

const BorrowedThreads* BorrowedThreads::current() { return borrowed; }

void BorrowedThreads::run(int64_t tasks, FunctionRef<void(int64_t)> task) const {
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  int64_t first_failed = tasks;
  std::exception_ptr failure;
  auto member = [&] {
    const BorrowedThreads alone(runtime_, 1);  // For work that a task starts.
    for (int64_t index = next++; index < tasks; index = next++) {
      try {
        task(index);
      } catch (...) {
        const std::scoped_lock lock(mutex);
        if (index < first_failed) {
          first_failed = index;
          failure = std::current_exception();
        }
      }
    }
  };
  runtime_.parallel([](void* work) { (*static_cast<decltype(member)*>(work))(); }, &member, count_,
                    0);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace jumar
