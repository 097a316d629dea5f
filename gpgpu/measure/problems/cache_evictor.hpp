// Makes a repeated job fetch its data from memory, as it would if it ran once.
#pragma once

#include <cstdint>
#include <memory>

#include "core/device.hpp"
#include "measure/problems/problem.hpp"

namespace runnel::detail::measure {

/// The size of the last-level cache: as reported, or else no less than that of any such device.
[[nodiscard]] std::int64_t last_level_cache_bytes(const DeviceInfo& device);

/// Data of twice the cache's size evicts itself, and a software renderer never waits for memory.
[[nodiscard]] bool needs_eviction(const DeviceInfo& device, std::int64_t working_bytes);

/// Displaces a job's data by a copy between two scratch buffers, each the size of the cache.
class CacheEvictor {
 public:
  /// It is idle unless the cache is to be cold, needs eviction, and the scratch buffers fit.
  CacheEvictor(Device& device, std::int64_t working_bytes, Cache cache);
  CacheEvictor(const CacheEvictor&) = delete;
  CacheEvictor& operator=(const CacheEvictor&) = delete;
  ~CacheEvictor();

  [[nodiscard]] bool active() const { return to_ != nullptr; }
  /// Queues the copy, and does not wait for it.
  void evict();

 private:
  Device& device_;
  std::unique_ptr<Buffer> from_;
  std::unique_ptr<Buffer> to_;
};

}  // namespace runnel::detail::measure
