#include "core/parallel.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <latch>
#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <vector>

namespace runnel::detail {
namespace {

/// The threads of a loop whose ranges all wait for each other, so that each takes one.
std::set<pthread_t> gather_threads(int threads) {
  std::latch all_here(threads);
  std::mutex mutex;
  std::set<pthread_t> gathered;
  parallel_for(threads, threads, 1, [&](std::int64_t, std::int64_t) {
    all_here.arrive_and_wait();
    const std::scoped_lock lock(mutex);
    gathered.insert(pthread_self());
  });
  return gathered;
}

TEST(ParallelFor, TakesEachIndexOnceFromSeveralCallersAtATime) {
  const auto run_loops = [] {
    for (int loop = 0; loop < 1500; ++loop) {
      std::vector<int> visits(loop % 53);
      parallel_for(1 + loop % 7, std::ssize(visits), 1 + loop % 5, [&](auto first, auto last) {
        for (auto i = first; i < last; ++i) ++visits[i];
      });
      ASSERT_EQ(std::ranges::count(visits, 1), std::ssize(visits)) << loop;
    }
  };
  const std::jthread other(run_loops);
  run_loops();
}

TEST(ParallelFor, UsesTheCallerAndAsManyThreadsAsAskedButNoMore) {
  const std::set<pthread_t> gathered = gather_threads(6);
  EXPECT_EQ(gathered.size(), 6U);
  EXPECT_TRUE(gathered.contains(pthread_self()));

  std::mutex mutex;
  std::set<pthread_t> used;
  parallel_for(2, 20, 1, [&](std::int64_t, std::int64_t) {
    parallel_for(6, 3, 1, [&](std::int64_t, std::int64_t) {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
      const std::scoped_lock lock(mutex);
      used.insert(pthread_self());
    });
  });
  EXPECT_LE(used.size(), 2U);
}

TEST(ParallelFor, RethrowsTheFailureOfTheLowestRange) {
  std::latch all_begun(3);
  const auto fail = [&](std::int64_t first, std::int64_t) {
    all_begun.arrive_and_wait();
    if (first == 0) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    throw std::runtime_error(std::to_string(first));
  };
  try {
    parallel_for(3, 100, 1, fail);
    ADD_FAILURE();
  } catch (const std::runtime_error& error) {
    EXPECT_STREQ(error.what(), "0");
  }
}

std::atomic<int> stalled_threads = 0;
std::atomic<bool> stall_is_over = false;

/// A signal handler holds the other threads, as a busy machine's scheduler would.
TEST(ParallelFor, WaitsForNoThreadThatHasNotBegun) {
  stall_is_over = false;
  const auto before = std::signal(SIGUSR1, [](int) {
    for (++stalled_threads; !stall_is_over;) usleep(100);
    --stalled_threads;
  });
  std::jthread([] {
    for (const pthread_t thread : gather_threads(4)) {
      if (thread != pthread_self()) pthread_kill(thread, SIGUSR1);
    }
    while (stalled_threads < 3) std::this_thread::yield();
    std::int64_t done = 0;
    parallel_for(4, 100, 1, [&](std::int64_t, std::int64_t) { ++done; });
    EXPECT_EQ(done, 100);
    stall_is_over = true;
  }).join();
  std::signal(SIGUSR1, before);
}

TEST(ParallelFor, HasThreadsOfItsOwnInAForkedChild) {
  std::ignore = gather_threads(3);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(static_cast<int>(gather_threads(3).size()));
  }
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 3) << status;
}

}  // namespace
}  // namespace runnel::detail
