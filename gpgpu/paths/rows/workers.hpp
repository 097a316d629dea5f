#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <vector>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "core/pieces.hpp"

namespace runnel::detail::apsp {

/// Threads that each keep some memory from task to task. There are no more than it has room for.
class Workers {
 public:
  Workers(int threads, std::int64_t bytes_each) : bytes_(bytes_each) {
    constexpr std::int64_t surely_there = 64 << 20;
    if (threads * bytes_ > surely_there) {
      require_host_memory("a block of rows", 2.0 * static_cast<double>(bytes_));
      threads = static_cast<int>(
          std::clamp<std::int64_t>(available_host_bytes() / 4 / bytes_, 1, threads));
    }
    memories_.resize(threads);
  }

  [[nodiscard]] int size() const { return static_cast<int>(memories_.size()); }

  /// Cuts [0, count) into tasks of `each`.
  void run(std::int64_t count, std::int64_t each,
           const std::function<void(Run, std::byte*)>& task) {
    std::atomic<std::int64_t> next = 0;
    const auto team = static_cast<int>(std::min<std::int64_t>(size(), ceil_div(count, each)));
    parallel_for(team, team, 1, [&](std::int64_t member, std::int64_t /*last*/) {
      HostMemory& memory = memories_[member];
      for (std::int64_t first = next.fetch_add(each); first < count; first = next.fetch_add(each)) {
        if (memory.data() == nullptr) memory = HostMemory(std::max<std::int64_t>(bytes_, 1));
        task({first, std::min(each, count - first)}, memory.data());
      }
    });
  }

 private:
  std::int64_t bytes_;
  std::vector<HostMemory> memories_;
};

}  // namespace runnel::detail::apsp
