#include "measure/problems/cache_evictor.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "generate/random.hpp"
#include "runnel/error.hpp"

namespace runnel::detail::measure {
namespace {

constexpr std::int64_t assumed_cache_bytes = std::int64_t{128} << 20;

/// A scratch buffer is a whole number of bands, each of 1 MiB.
constexpr std::int64_t evictor_band_rows = 64;
constexpr std::int64_t evictor_columns = 4096;
constexpr std::int64_t row_bytes = evictor_columns * sizeof(std::uint32_t);

/// A GPU may compress constant data, and untouched host pages are all one page of zeros. Neither
/// would fill a cache.
void fill_with_noise(Queue& queue, View buffer) {
  const RandomSequence random(1);
  std::vector<std::uint32_t> band(evictor_band_rows * evictor_columns);
  for (std::int64_t i = 0; i < std::ssize(band); ++i) {
    band[i] = static_cast<std::uint32_t>(random.at(i));
  }
  for (std::int64_t top = 0; top < buffer.rows; top += evictor_band_rows) {
    queue.upload(buffer.part(top, 0, evictor_band_rows, evictor_columns), band.data(), row_bytes);
  }
}

}  // namespace

std::int64_t last_level_cache_bytes(const DeviceInfo& device) {
  for (const auto& [name, value] : device.limits) {
    if (name.ends_with("_cache_bytes") && value > 0) return value;
  }
  return assumed_cache_bytes;
}

bool needs_eviction(const DeviceInfo& device, std::int64_t working_bytes) {
  return !device.software && working_bytes < 2 * last_level_cache_bytes(device);
}

CacheEvictor::CacheEvictor(Device& device, std::int64_t working_bytes, Cache cache)
    : device_(device) {
  if (cache == Cache::as_left || !needs_eviction(device.info(), working_bytes)) return;
  const DeviceScope scope(device_);
  const std::int64_t rows = ceil_div(last_level_cache_bytes(device.info()), row_bytes);
  const Shape shape{round_up(rows, evictor_band_rows), evictor_columns};
  try {
    // Locals until nothing can throw, since a buffer must be destroyed inside the scope.
    auto from = device_.allocate(shape);
    auto to = device_.allocate(shape);
    fill_with_noise(device_.queue(), from->view());
    from_ = std::move(from);
    to_ = std::move(to);
  } catch (const MemoryError&) {
    return;  // A time that is marked as warm is worth more than none.
  }
}

CacheEvictor::~CacheEvictor() {
  destroy_on(device_, from_);
  destroy_on(device_, to_);
}

void CacheEvictor::evict() {
  if (!active()) return;
  const DeviceScope scope(device_);
  device_.queue().copy(to_->view(), from_->view(), Transpose::no);
}

}  // namespace runnel::detail::measure
