// Each thread that starts loops has helpers of its own. It offers them places in a loop and sets to
// work at once; when no ranges are left it withdraws the offer, and waits only for the helpers that
// took a place. So a helper that gets no core, on a busy machine, holds up nobody.
#include "core/parallel.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "core/process_limits.hpp"

namespace runnel::detail {
namespace {

using Instant = std::chrono::steady_clock::time_point;

/// A thread that runs out of work stays awake this long, to bridge the gap between two loops. On 16
/// idle cores, a sparse solve takes 15% longer with no such wait. With 1 ms it gains nothing more,
/// and four solves at once take 20% longer.
Instant time_to_sleep() {
  return std::chrono::steady_clock::now() + std::chrono::microseconds(300);
}

/// A count that threads can sleep on. Unlike a condition variable, it never blocks its notifier.
class EventCount {
 public:
  [[nodiscard]] std::uint32_t count() const { return count_; }

  void notify(int sleepers_to_wake) {
    ++count_;
    if (sleepers_ > 0) futex(FUTEX_WAKE_PRIVATE, sleepers_to_wake);
  }

  /// Returns once the count is no longer `seen`.
  void wait(std::uint32_t seen, Instant awake_until) {
    while (count_ == seen && std::chrono::steady_clock::now() < awake_until) {
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    while (count_ == seen) {
      ++sleepers_;
      futex(FUTEX_WAIT_PRIVATE, seen);
      --sleepers_;
    }
  }

 private:
  void futex(int operation, std::uint32_t value) {
    syscall(SYS_futex, &count_, operation, value, nullptr, nullptr, 0);
  }

  std::atomic<std::uint32_t> count_ = 0;
  std::atomic<int> sleepers_ = 0;
};

/// Set inside a loop, on a helper, and once this thread's helpers have ended.
thread_local bool works_alone = false;
thread_local int default_threads = 0;

class Helpers {
 public:
  Helpers() = default;
  Helpers(const Helpers&) = delete;
  Helpers& operator=(const Helpers&) = delete;

  ~Helpers() {
    works_alone = true;
    closing_ = true;
    offered_.notify(most_threads);
  }

  /// Calls `work`, which must not throw, on this thread and on up to `wanted` others.
  void share(const std::function<void()>& work, int wanted) {
    start(wanted);
    const int places = std::min(wanted, static_cast<int>(threads_.size()));
    const std::uint32_t seen = all_left_.count();
    work_ = &work;
    state_ = places * one_place + one_worker;
    offered_.notify(places);
    work();
    if (!leave()) all_left_.wait(seen, time_to_sleep());
  }

  /// How many of the first `wanted` have yet to take their address space.
  [[nodiscard]] int to_come(int wanted) const {
    return std::max(0, std::min(wanted, most_helpers_) - settled_);
  }

 private:
  /// The state counts both the places on offer and the threads at work.
  static constexpr int one_worker = 1;
  static constexpr int one_place = 1 << 16;

  /// Where the system grants no more threads, loops make do with those that there are.
  void start(int wanted) {
    while (std::ssize(threads_) < std::min(wanted, most_helpers_)) {
      try {
        // Malloc maps twice the size of an arena, in order to align it.
        if (address_space_room() / 2 > address_space_a_thread()) {
          threads_.emplace_back([this] { serve(); });
          continue;
        }
      } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
      }
      most_helpers_ = static_cast<int>(threads_.size());
    }
  }

  void serve() {
    pthread_setname_np(pthread_self(), "runnel-helper");
    works_alone = true;
    // A thread gets its arena with its first allocation.
    void* volatile first_allocation = ::operator new(1);
    ::operator delete(first_allocation);
    ++settled_;

    Instant awake_until;
    for (std::uint32_t seen = offered_.count(); !closing_; seen = offered_.count()) {
      if (join()) {
        (*work_)();
        if (leave()) all_left_.notify(1);
        awake_until = time_to_sleep();
      }
      offered_.wait(seen, awake_until);
    }
  }

  bool join() {
    for (int state = state_; state >= one_place;) {
      if (state_.compare_exchange_weak(state, state - one_place + one_worker)) return true;
    }
    return false;
  }

  /// Whoever leaves has found no ranges left, and withdraws the offer. True for the last to leave.
  bool leave() {
    state_ &= one_place - 1;
    return state_.fetch_sub(one_worker) == one_worker;
  }

  std::atomic<int> state_ = 0;
  const std::function<void()>* work_ = nullptr;
  alignas(64) EventCount offered_;
  alignas(64) EventCount all_left_;
  std::atomic<bool> closing_ = false;
  std::atomic<int> settled_ = 0;
  int most_helpers_ = most_threads;
  std::vector<std::jthread> threads_;  ///< Last, so that they end before the rest goes.
};

thread_local std::unique_ptr<Helpers> own_helpers;

Helpers& helpers() {
  // A forked child has none of the threads, so it abandons their record and starts its own.
  [[maybe_unused]] static const int watching_forks =
      pthread_atfork(nullptr, nullptr, [] { std::ignore = own_helpers.release(); });
  if (!own_helpers) own_helpers = std::make_unique<Helpers>();
  return *own_helpers;
}

std::int64_t usable_cores() {
  cpu_set_t cores;
  const bool is_known = sched_getaffinity(0, sizeof cores, &cores) == 0;
  return std::min<std::int64_t>(is_known ? CPU_COUNT(&cores) : std::thread::hardware_concurrency(),
                                ControlGroups::of_this_process().cores());
}

}  // namespace

int threads_in_environment() {
  static const int threads = [] {
    const char* const text = std::getenv("OMP_NUM_THREADS");
    const long first = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
    return static_cast<int>(std::clamp<long>(first, 0, most_threads));
  }();
  return threads;
}

std::int64_t address_space_owed_to_threads() {
  return works_alone ? 0 : helpers().to_come(thread_count(0) - 1) * address_space_a_thread();
}

void parallel_for(int threads, std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t, std::int64_t)>& body) {
  if (count <= grain) {
    if (count > 0) body(0, count);
    return;
  }
  std::atomic<std::int64_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::int64_t failed_at = count;
  const auto take_ranges = [&] {
    const bool was_alone = std::exchange(works_alone, true);
    for (std::int64_t first = next.fetch_add(grain); first < count; first = next.fetch_add(grain)) {
      try {
        body(first, std::min(first + grain, count));
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (first < failed_at) {
          failed_at = first;
          failure = std::current_exception();
        }
      }
    }
    works_alone = was_alone;
  };

  const std::int64_t wanted =
      works_alone ? 0 : std::min<std::int64_t>(thread_count(threads) - 1, (count - 1) / grain);
  if (wanted > 0) {
    helpers().share(std::cref(take_ranges), static_cast<int>(wanted));
  } else {
    take_ranges();
  }
  if (failure) std::rethrow_exception(failure);
}

std::int64_t rows_per_task(std::int64_t columns) {
  constexpr std::int64_t entries_per_task = 1 << 18;
  return std::max<std::int64_t>(1, entries_per_task / std::max<std::int64_t>(1, columns));
}

}  // namespace runnel::detail

namespace runnel {

int thread_count(int requested) {
  std::int64_t threads = requested > 0 ? requested : detail::default_threads;
  if (threads <= 0) threads = detail::threads_in_environment();
  if (threads <= 0) threads = detail::usable_cores();
  const std::int64_t affordable =
      1 + detail::address_space_limit() / 4 / detail::address_space_a_thread();
  return static_cast<int>(
      std::clamp<std::int64_t>(std::min(threads, affordable), 1, detail::most_threads));
}

void set_default_thread_count(int threads) {
  detail::default_threads = threads;
}

}  // namespace runnel
