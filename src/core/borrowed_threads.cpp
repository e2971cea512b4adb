#include "core/borrowed_threads.h"

#include <dlfcn.h>
#include <pthread.h>

#include "core/options.h"
#include "core/tasks.h"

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
  Tasks shared;
  shared.post(count_, tasks, task);
  auto member = [&] {
    const BorrowedThreads alone(runtime_, 1);  // For work that a task starts.
    // The framework's own loops give a thread the same share, so its cache holds that.
    for (const int rank = runtime_.thread_number(); shared.run_one(rank);) continue;
  };
  runtime_.parallel([](void* work) { (*static_cast<decltype(member)*>(work))(); }, &member, count_,
                    0);
  if (const std::exception_ptr failure = shared.take_failure()) std::rethrow_exception(failure);
}

}  // namespace jumar
