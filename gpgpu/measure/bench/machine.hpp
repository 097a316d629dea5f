// Where and when a measurement was made.
#pragma once

#include <cstdint>
#include <string>

namespace runnel::detail::measure {

/// The host. It holds nothing that names the machine or its owner, since reports get shared.
struct Machine {
  std::string cpu;
  int threads = 0;
  std::int64_t memory_bytes = 0;
  std::string system;  ///< Such as "Linux 6.1.0 x86_64".
};

[[nodiscard]] Machine describe_machine(int threads);

/// Such as "2025-03-01T09:30:00Z".
[[nodiscard]] std::string utc_now();

}  // namespace runnel::detail::measure
