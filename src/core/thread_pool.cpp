#include "core/thread_pool.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

#include "core/borrowed_threads.h"
#include "core/options.h"
#include "core/shape.h"
#include "core/tasks.h"

namespace jumar {
namespace {

/// Waking a sleeper costs about 40 us, so a thread first spins for a few times that.
constexpr std::chrono::microseconds kSpinTime{150};

/// More tasks than threads, so that the others make up for one that starts late.
constexpr int64_t kTasksPerThread = 16;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Lets threads wait for a change in some atomics: by spinning, then by sleeping.
class Signal {
 public:
  template <typename Ready>
  void wait(Ready ready) {
    const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
    for (int spins = 1; !ready(); ++spins) {
      relax();
      if (spins % 32 != 0 || std::chrono::steady_clock::now() < deadline) continue;
      std::unique_lock lock(mutex_);
      ++sleepers_;
      changed_.wait(lock, ready);
      --sleepers_;
      return;
    }
  }

  void notify() {
    if (sleepers_ == 0) return;
    const std::scoped_lock lock(mutex_);
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<int> sleepers_ = 0;
};

class Pool {
 public:
  /// Runs `task(0)` to `task(count - 1)` on `threads` threads, unless the pool is taken.
  bool try_run(int threads, int64_t count, FunctionRef<void(int64_t)> task) {
    if (taken_.exchange(true, std::memory_order_acquire)) return false;
    if (!hire(threads - 1)) {
      taken_.store(false, std::memory_order_release);
      return false;
    }
    tasks_.post(threads, count, task);
    helpers_ = threads - 1;
    unfinished_ = count;
    unclaimed_ = count;
    posted_.notify();
    work(0);
    finished_.wait([&] { return unfinished_ == 0; });
    const std::exception_ptr failure = tasks_.take_failure();
    taken_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
    return true;
  }

 private:
  bool hire(int helpers) try {
    for (; hired_ < helpers; ++hired_) {
      std::thread([this, rank = hired_] {
        pthread_setname_np(pthread_self(), "jumar-pool");
        while (true) {
          posted_.wait([&] { return unclaimed_ > 0 && rank < helpers_; });
          work(rank + 1);
        }
      }).detach();
    }
    return true;
  } catch (const std::system_error&) {
    return false;
  }

  /// A thread looks at the job only while it holds one of its tasks, so a late one does no harm.
  void work(int rank) {
    for (int64_t left = unclaimed_; left > 0;) {
      if (!unclaimed_.compare_exchange_weak(left, left - 1)) continue;
      tasks_.run_one(rank);
      if (--unfinished_ == 0) finished_.notify();
      left = unclaimed_;
    }
  }

  std::atomic<bool> taken_ = false;
  int hired_ = 0;
  Tasks tasks_;
  std::atomic<int> helpers_ = 0;
  std::atomic<int64_t> unclaimed_ = 0;
  std::atomic<int64_t> unfinished_ = 0;
  Signal posted_;
  Signal finished_;
};

/// Never destroyed: its threads outlive static destructors, and do not exist in a forked child.
Pool& pool() {
  static Pool* instance = [] {
    pthread_atfork(nullptr, nullptr, [] { new (instance) Pool; });
    return new Pool;
  }();
  return *instance;
}

}  // namespace

int thread_count() {
  const BorrowedThreads* borrowed = BorrowedThreads::current();
  return borrowed != nullptr ? borrowed->count() : options().threads;
}

void parallel_for(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> work) {
  if (count <= 0) return;
  if (count / 2 >= grain && thread_count() > 1) {
    const int threads = thread_count();
    const int64_t step = std::max(grain, ceil_div(count, threads * kTasksPerThread));
    const auto task = [&, &settings = options()](int64_t i) {
      const UsingOptions callers(settings);
      work(i * step, std::min(count, (i + 1) * step));
    };
    const int64_t tasks = ceil_div(count, step);
    if (const auto* borrowed = BorrowedThreads::current()) return borrowed->run(tasks, task);
    if (pool().try_run(threads, tasks, task)) return;
  }
  work(0, count);
}

void parallel_team(int most, FunctionRef<void(int, int)> work) {
  const int team = std::min(most, thread_count());
  const auto task = [&, &settings = options()](int64_t index) {
    const UsingOptions callers(settings);
    work(static_cast<int>(index), team);
  };
  if (team <= 1 || !pool().try_run(team, team, task)) work(0, 1);
}

}  // namespace jumar
