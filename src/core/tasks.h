#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <mutex>
#include <utility>
#include <vector>

#include "core/function_ref.h"

namespace jumar {

/// Numbered tasks that some threads share out. Each thread starts with a share of its own, so that
/// from call to call the same data meets the same cache.
class Tasks {
 public:
  /// No thread may be in `run_one` meanwhile. `task` must outlive the last of them.
  void post(int threads, int64_t count, const FunctionRef<void(int64_t)>& task) {
    if (std::cmp_not_equal(shares_.size(), threads)) shares_ = std::vector<Share>(threads);
    for (int rank = 0; rank < threads; ++rank) {
      shares_[rank].next = count * rank / threads;
      shares_[rank].end = count * (rank + 1) / threads;
    }
    task_ = &task;
    first_failed_ = count;
  }

  /// Returns false if all are taken.
  bool run_one(int rank) {
    for (size_t other = 0; other < shares_.size(); ++other) {
      Share& share = shares_[(rank + other) % shares_.size()];
      if (const int64_t index = share.next++; index < share.end) {
        run(index);
        return true;
      }
    }
    return false;
  }

  /// Once all have ended: what the first task that failed has thrown, or null.
  std::exception_ptr take_failure() { return std::exchange(failure_, nullptr); }

 private:
  void run(int64_t index) try { (*task_)(index); } catch (...) {
    const std::scoped_lock lock(failure_mutex_);
    if (index < first_failed_) {
      first_failed_ = index;
      failure_ = std::current_exception();
    }
  }

  struct alignas(64) Share {
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  const FunctionRef<void(int64_t)>* task_ = nullptr;
  std::vector<Share> shares_;
  std::mutex failure_mutex_;
  int64_t first_failed_ = 0;
  std::exception_ptr failure_;
};

}  // namespace jumar
