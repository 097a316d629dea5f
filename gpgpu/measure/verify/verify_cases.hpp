// What `verify` runs. A new job adds its cases here, and nothing to the loop that runs them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/lane.hpp"
#include "measure/problems/problem.hpp"
#include "runnel/job.hpp"

namespace runnel::detail::measure {

/// A precision to ask for, and the lanes in which the job must then run. It applies to the variants
/// that have those lanes.
struct LaneRequest {
  Precision precision = Precision::automatic;
  Lane lane = Lane::i32;
};

struct VerifyCase {
  std::string job;
  std::string name;  ///< Unique, such as "apsp-chain-257".
  std::vector<LaneRequest> requests;
  bool symmetric = false;  ///< Whether a tuned variant must notice that half the work will do.
  bool tuned_only =
      false;  ///< Its size matters only to the tuned kernels, and is slow on the rest.
  /// A lane that marks the variants that can do it, whichever lanes it runs in.
  std::optional<Lane> needs_lane;
  std::function<std::unique_ptr<Problem>(std::uint64_t seed)> make;
};

/// Within a job, roughly from the simplest to the hardest, so that a first failure is a small one.
[[nodiscard]] std::vector<VerifyCase> verify_cases();

/// All of those, on every variant that can do them and drawn three times over, and many more sizes
/// and values.
[[nodiscard]] std::vector<VerifyCase> thorough_cases();

}  // namespace runnel::detail::measure
