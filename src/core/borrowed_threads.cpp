#include "core/borrowed_threads.h"

#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <exception>
#include <mutex>
#include <vector>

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
  const auto query = [&](const char* name) {
    return reinterpret_cast<int (*)()>(dlsym(handle, name));
  };
  const OpenMp found{reinterpret_cast<decltype(parallel)>(dlsym(handle, "GOMP_parallel")),
                     query("omp_get_max_threads"), query("omp_get_thread_num")};
  const bool whole =
      found.parallel != nullptr && found.max_threads != nullptr && found.thread_number != nullptr;
  return whole ? found : OpenMp{};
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
  // A thread starts with the share that the framework's own loops give it, and which its cache
  // holds.
  std::vector<std::atomic<int64_t>> taken(count_);
  const auto take = [&](int rank) {
    for (int other = rank; other < rank + count_; ++other) {
      const int share = other % count_;
      const int64_t index = tasks * share / count_ + taken[share]++;
      if (index < tasks * (share + 1) / count_) return index;
    }
    return tasks;
  };
  std::mutex mutex;
  int64_t first_failed = tasks;
  std::exception_ptr failure;
  auto member = [&] {
    const BorrowedThreads alone(runtime_, 1);  // For work that a task starts.
    const int rank = runtime_.thread_number();
    for (int64_t index = take(rank); index < tasks; index = take(rank)) {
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
