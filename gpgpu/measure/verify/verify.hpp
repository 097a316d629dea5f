// Checks variants against the plain references.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "measure/problems/problem.hpp"
#include "runnel/context.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

enum class Status { pass, fail, skip };

[[nodiscard]] std::string_view to_string(Status status);

/// The verdict on one variant in one type.
struct VerifyResult {
  std::string job;
  Backend backend = Backend::cpu;
  std::string variant;
  bool tuned = false;  ///< Whether the variant is its back end's default.
  std::string type;    ///< The type; empty when the back end is missing.
  std::string device;  ///< Likewise.
  Status status = Status::skip;
  std::int64_t checks = 0;  ///< Results compared, up to the first wrong one; or a kernel's numbers.
  std::string failed_case;
  std::string reason;  ///< Why it failed or was skipped.
};

struct VerifyReport {
  std::uint64_t seed = 0;
  std::vector<VerifyResult> results;
  bool thorough = false;

  [[nodiscard]] std::int64_t count(Status status) const;
  /// Something was checked, and nothing was wrong.
  [[nodiscard]] bool succeeded() const;
};

struct VerifyOptions {
  Selection selection;
  std::vector<Backend> required;  ///< A DeviceError, rather than a skip, if one is missing.
  std::uint64_t seed = 1;
  bool thorough = false;  ///< Many more sizes, values and seeds.
  Monitor monitor;
};

/// Throws DeviceError if one cannot be opened.
void require_backends(Testbed& testbed, const std::vector<Backend>& required);

/// An error from a variant is a failure in the report. Throws InputError if the selection names
/// nothing.
[[nodiscard]] VerifyReport verify(Testbed& testbed, const VerifyOptions& options = {});
/// On the back ends of this build.
[[nodiscard]] VerifyReport verify(const ContextOptions& context, const VerifyOptions& options);

}  // namespace runnel::detail::measure
