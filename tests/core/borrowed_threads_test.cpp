#include "core/borrowed_threads.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/options.h"
#include "core/thread_pool.h"

namespace jumar::test {
namespace {

int teams_started = 0;

/// Stands in for an OpenMP runtime that allows three threads.
constexpr OpenMp kRuntime{
    [](void (*work)(void*), void* data, unsigned threads, unsigned /*flags*/) {
      ++teams_started;
      std::vector<std::jthread> team;
      for (unsigned i = 1; i < threads; ++i) team.emplace_back(work, data);
      work(data);
    },
    [] { return 3; }, [] { return 1; }};

TEST(BorrowedThreads, TakeThePoolsPlaceWhileTheyLive) {
  const int own = options().threads;
  ChangeOptions()->threads = 2;
  {
    const BorrowedThreads borrowed(kRuntime);
    EXPECT_EQ(thread_count(), 3);
    std::atomic<int64_t> covered = 0;
    parallel_for(100, 1, [&](int64_t begin, int64_t end) {
      parallel_for(10 * (end - begin), 1, [&](int64_t a, int64_t b) { covered += b - a; });
    });
    EXPECT_EQ(covered, 1000);
    EXPECT_EQ(teams_started, 1);  // Nested work stays on its thread.
    try {
      parallel_for(40, 1, [](int64_t begin, int64_t) { require(begin < 7, "task {}", begin); });
      ADD_FAILURE() << "nothing was thrown";
    } catch (const Error& error) {
      EXPECT_STREQ(error.what(), "task 7");
    }
  }
  const BorrowedThreads nothing(OpenMp::used_by("libnot_loaded.so"));
  EXPECT_EQ(thread_count(), 2);
  ChangeOptions()->threads = own;
}

}  // namespace
}  // namespace jumar::test
