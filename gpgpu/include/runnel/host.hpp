// What a program may use of the host's memory and cores.
#pragma once

#include <cstdint>
#include <string_view>

namespace runnel {

/// What this process could still take without swapping: the least of the machine's available
/// memory, the room under its control groups' limits, and the address space that it has left.
[[nodiscard]] std::int64_t available_host_bytes();

/// Throws a MemoryError, which gives both figures, if `what` needs more than that.
void require_host_memory(std::string_view what, double bytes);

/// `requested`. For 0, it is OMP_NUM_THREADS, or else the cores that this thread's affinity and the
/// control groups' quotas allow. Threads never take more than a quarter of a limited address space.
[[nodiscard]] int thread_count(int requested);

/// For a program that owns its process: what 0 threads means from now on, on this thread.
void set_default_thread_count(int threads);

}  // namespace runnel
