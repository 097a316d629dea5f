#include "core/host_memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/device.hpp"
#include "core/parallel.hpp"
#include "core/process_limits.hpp"
#include "runnel/error.hpp"

namespace runnel::detail {

std::int64_t total_host_bytes() {
  return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
}

std::string format_bytes(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} byte{}", bytes, bytes == 1 ? "" : "s");
  const char* unit = "";
  for (const char* larger : {"kB", "MB", "GB", "TB", "PB", "EB"}) {
    unit = larger;
    bytes /= 1000;
    if (bytes < 1000) break;
  }
  return fmt::format("{:.1f} {}", bytes, unit);
}

void require_memory(std::string_view what, std::string_view where, double needed,
                    std::int64_t available, const Alternatives& alternatives) {
  if (needed <= static_cast<double>(available)) return;
  throw MemoryError(
      fmt::format(
          "not enough memory {}: {} needs {:.0f} bytes ({}) and {} bytes ({}) are available{}{}",
          where, what, needed, format_bytes(needed), available,
          format_bytes(static_cast<double>(available)), alternatives.advice.empty() ? "" : "; ",
          alternatives.advice),
      alternatives.remedies);
}

void copy_rows(HostRows<std::byte> to, HostRows<const std::byte> from, std::int64_t rows,
               std::int64_t row_bytes, int threads) {
  if (row_bytes == 0) return;
  parallel_for(threads, rows, rows_per_task(row_bytes), [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t i = first; i < last; ++i) {
      std::memcpy(to.data + i * to.pitch, from.data + i * from.pitch, row_bytes);
    }
  });
}

constexpr std::int64_t huge_page = 2 << 20;

/// Only advice: without huge pages the memory is the same, and slower to touch.
void prefer_huge_pages(void* data, std::size_t bytes) {
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

HostMemory::HostMemory(std::int64_t bytes) {
  const std::int64_t alignment = bytes >= huge_page ? huge_page : 128;
  const std::int64_t size = round_up(std::max<std::int64_t>(bytes, 1), alignment);
  data_.reset(static_cast<std::byte*>(std::aligned_alloc(alignment, size)));
  if (!data_) {
    throw MemoryError(fmt::format("not enough memory on the host: {} could not be allocated",
                                  format_bytes(static_cast<double>(bytes))));
  }
  prefer_huge_pages(data_.get(), size);
}

void HostMemory::Free::operator()(std::byte* data) const {
  std::free(data);  // NOLINT(cppcoreguidelines-no-malloc): the partner of aligned_alloc
}

}  // namespace runnel::detail

namespace runnel {

std::int64_t available_host_bytes() {
  const auto kibibytes = detail::read_number("/proc/meminfo", "MemAvailable:");
  return std::min({kibibytes ? *kibibytes * 1024 : detail::total_host_bytes(),
                   detail::ControlGroups::of_this_process().memory_room(),
                   std::max<std::int64_t>(
                       0, detail::address_space_room() - detail::address_space_owed_to_threads())});
}

void require_host_memory(std::string_view what, double bytes) {
  detail::require_memory(what, "on the host", bytes, available_host_bytes());
}

}  // namespace runnel
