#include "core/parallel.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

namespace runnel::detail {

int thread_count(int requested) {
  return requested > 0 ? requested : omp_get_max_threads();
}

void set_default_thread_count(int threads) {
  constexpr int most = 4096;
  if (threads > 0) omp_set_num_threads(std::min(threads, most));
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

#pragma omp parallel num_threads(thread_count(threads))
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
  if (failure) std::rethrow_exception(failure);
}

std::int64_t rows_per_task(std::int64_t columns) {
  constexpr std::int64_t entries_per_task = 1 << 18;
  return std::max<std::int64_t>(1, entries_per_task / std::max<std::int64_t>(1, columns));
}

}  // namespace runnel::detail
