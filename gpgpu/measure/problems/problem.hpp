// All that verification and benchmarks know of a job.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "runnel/context.hpp"
#include "runnel/job.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::measure {

class Testbed;

/// Narrows a run. What is left empty or automatic matches everything.
struct Selection {
  std::string job;
  Backend backend = Backend::automatic;
  std::string variant;
  std::string case_name;
};

/// How to choose and compute the rows that stand for a result too large to check whole.
struct Sampling {
  std::uint64_t seed = 1;
  int threads = 0;
  Monitor monitor;
};

struct Outcome {
  RunRecord run;
  double seconds = 0;       ///< By the wall clock, without checking the result.
  std::string fault;        ///< The first thing wrong with the result; empty if it is right.
  bool cold_cache = false;  ///< Whether the device's cache was evicted just before the job.
};

/// The state in which a run on data that is already on the device should find the device's cache.
enum class Cache { as_left, cold };

/// Does the job once and checks the result. It may be called again and again, for as long as its
/// problem and context live.
using Trial = std::function<Outcome()>;

/// One input to a job together with its right answer, which is computed once for all back ends.
class Problem {
 public:
  Problem() = default;
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  virtual ~Problem() = default;

  /// The job as users call it, from host memory to host memory.
  [[nodiscard]] virtual Trial from_host(Context& context, const JobOptions& options) const = 0;

  /// The job on an input that already lies on the device, and is restored before each run. Empty
  /// where the job or the back end has no such entry.
  [[nodiscard]] virtual Trial in_place(Context& /*context*/, const JobOptions& /*options*/,
                                       Cache /*cache*/) const {
    return {};
  }

  /// From the host, with the work on the device done `iterations` times between one upload and one
  /// download. Empty where the job has no such experiment.
  [[nodiscard]] virtual Trial iterated(Context& /*context*/, const JobOptions& /*options*/,
                                       std::int64_t /*iterations*/) const {
    return {};
  }

  /// How many rows of each result are compared with the reference.
  [[nodiscard]] virtual std::int64_t checked_rows() const = 0;
};

}  // namespace runnel::detail::measure
