// The one place that starts host threads.
#pragma once

#include <cstdint>
#include <functional>

#include "runnel/host.hpp"

namespace runnel::detail {

inline constexpr int most_threads = 4096;

/// The first number in OMP_NUM_THREADS, or 0.
[[nodiscard]] int threads_in_environment();

/// The address space that this thread's loops have yet to take for the threads that they start.
[[nodiscard]] std::int64_t address_space_owed_to_threads();

/// Calls body(first, last) for consecutive ranges of at most `grain` that cover [0, count), on up
/// to `threads` threads (0: all). An exception stops the ranges not yet begun and is rethrown; of
/// several, the one from the lowest range, so that errors do not depend on timing. The calling
/// thread takes ranges too, and no range may wait for another. A loop inside a loop has one thread.
void parallel_for(int threads, std::int64_t count, std::int64_t grain,
                  const std::function<void(std::int64_t first, std::int64_t last)>& body);

/// A grain for loops over rows: enough rows of this length to outweigh handing them out.
[[nodiscard]] std::int64_t rows_per_task(std::int64_t columns);

}  // namespace runnel::detail
