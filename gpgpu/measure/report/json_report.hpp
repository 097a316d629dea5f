// Reports as JSON, which docs/measuring.md describes field by field.
#pragma once

#include <string>

#include "measure/bench/bench.hpp"
#include "measure/verify/verify.hpp"

namespace runnel::detail::measure {

/// Stored reports must stay readable. Fields may be added under one number, but none may be removed
/// or change its type or meaning.
inline constexpr int bench_schema = 1;

[[nodiscard]] std::string to_json(const VerifyReport& report);
[[nodiscard]] std::string to_json(const BenchReport& report);

}  // namespace runnel::detail::measure
