// Where variants are checked and timed: a context for each back end, and a cache that can be cold.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/device.hpp"
#include "core/registry.hpp"
#include "measure/problems/problem.hpp"
#include "runnel/context.hpp"

namespace runnel::detail::measure {

/// For `verify`, whose cases are too small to fill a GPU, and would otherwise never reach the
/// large tiles that real work runs on.
inline constexpr LimitCaps verify_caps{.resident_blocks = 6, .always_u16 = true};

/// The variants of a registry, and a context for each back end to run them in.
class Testbed {
 public:
  /// `options.backend` is ignored: each context names its own.
  explicit Testbed(Registry registry, const ContextOptions& options = {},
                   const LimitCaps& caps = {});

  /// By job, and then in the registry's order. Throws InputError if there is none.
  [[nodiscard]] std::vector<Variant> variants(const Selection& selection = {}) const;

  [[nodiscard]] Context& context(Backend backend);
  /// Opens the device. Throws DeviceError if it cannot.
  [[nodiscard]] const DeviceInfo& device(Backend backend);
  /// Why the device cannot be opened; empty if it can.
  [[nodiscard]] std::string unavailable_reason(Backend backend);
  [[nodiscard]] int threads() const;

 private:
  Registry registry_;
  ContextOptions options_;
  LimitCaps caps_;
  std::map<Backend, Context> contexts_;
};

/// A copy of a host array on the device of a testbed's context, if that runs passes. Or else the
/// array itself.
[[nodiscard]] Array where_passes_run(Context& context, const Array& array);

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
