// The one place that starts host threads.
#pragma once

#include <cstdint>
#include <functional>

namespace runnel::detail {

/// `requested`, or the number of cores that this process may use when it is 0.
[[nodiscard]] int thread_count(int requested);

/// For a program that owns its process: what 0 threads means from now on, on this thread.
void set_default_thread_count(int threads);

/// Calls body(first, last) for consecutive ranges of at most `grain` that cover [0, count), on up
/// to `threads` threads (0: all). An exception stops the ranges not yet begun and is rethrown; of
/// several, the one from the lowest range, so that errors do not depend on timing.
void parallel_for(int threads, std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t first, std::int64_t last)>& body);

/// A grain for loops over rows: enough rows of this length to outweigh handing them out.
[[nodiscard]] std::int64_t rows_per_task(std::int64_t columns);

}  // namespace runnel::detail
