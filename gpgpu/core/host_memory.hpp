#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runnel/error.hpp"
#include "runnel/host.hpp"

namespace runnel::detail {

[[nodiscard]] std::int64_t total_host_bytes();

/// Such as "1.5 GB". Byte counts are doubles here because a refused job's may not fit in 64 bits.
[[nodiscard]] std::string format_bytes(double bytes);

/// How a job that does not fit could still be done.
struct Alternatives {
  std::string_view advice;
  std::vector<Remedy> remedies;
};

/// Throws a MemoryError that gives both figures if `needed` exceeds `available`.
void require_memory(std::string_view what, std::string_view where, double needed,
                    std::int64_t available, const Alternatives& alternatives = {});

/// The distance between rows of this many bytes on the host: an odd number of cache lines, so that
/// the entries of a column fall in different cache sets.
[[nodiscard]] constexpr std::int64_t host_pitch(std::int64_t row_bytes) {
  constexpr std::int64_t line = 64;
  return (((row_bytes + line - 1) / line) | 1) * line;
}

/// The first of some rows on the host, and the bytes from each to the next.
template <typename Byte>
struct HostRows {
  Byte* data;
  std::int64_t pitch;
};

/// Copies `rows` rows of `row_bytes` each, on several threads if they are large.
void copy_rows(HostRows<std::byte> to, HostRows<const std::byte> from, std::int64_t rows,
               std::int64_t row_bytes, int threads);

/// Uninitialised memory, aligned for any vector, in huge pages where it is large enough for them.
class HostMemory {
 public:
  HostMemory() = default;
  /// Throws MemoryError.
  explicit HostMemory(std::int64_t bytes);

  [[nodiscard]] std::byte* data() const { return data_.get(); }

 private:
  struct Free {
    void operator()(std::byte* data) const;
  };
  std::unique_ptr<std::byte, Free> data_;
};

/// For memory that has not been touched yet, and soon all will be.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace runnel::detail
