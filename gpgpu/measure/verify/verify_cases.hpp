// What `verify` runs. A new job adds its cases here, and nothing to the loop that runs them.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/element_type.hpp"
#include "measure/problems/problem.hpp"
#include "runnel/job.hpp"
#include "runnel/matrix.hpp"
#include "runnel/shortest_paths.hpp"

namespace runnel::detail::measure {

/// A precision to ask for, and the type in which the job must then run. It applies to the variants
/// that have that type.
struct TypeRequest {
  Precision precision = Precision::automatic;
  ElementType type = ElementType::i32;
};

struct VerifyCase {
  std::string job;
  std::string name;  ///< Unique, such as "apsp-chain-257".
  std::vector<TypeRequest> requests;
  bool symmetric = false;  ///< Whether a tuned variant must notice that half the work will do.
  bool tuned_only =
      false;  ///< Its size matters only to the tuned kernels, and is slow on the rest.
  /// A type that marks the variants that can do it, whichever types it runs in.
  std::optional<ElementType> needs_type;
  std::function<std::unique_ptr<Problem>(std::uint64_t seed)> make;
};

/// Within a job, roughly from the simplest to the hardest, so that a first failure is a small one.
[[nodiscard]] std::vector<VerifyCase> verify_cases();

/// All of those, on every variant that can do them and drawn three times over, and many more sizes
/// and values.
[[nodiscard]] std::vector<VerifyCase> thorough_cases();

// Jobs whose every output is held to a plain loop. An entry counts units of the last of `places`
// decimal places, so that the reference adds exactly.

/// A summary, statistics, a subset under a limit, pairs and predecessors, by this method. In place,
/// the weights and the results are arrays on the device.
[[nodiscard]] std::unique_ptr<Problem> query_problem(const Matrix& units, int places, Method method,
                                                     bool directed = true);

/// The same by the dense method, on a GPU that may hold only a small part of the matrix.
[[nodiscard]] std::unique_ptr<Problem> streamed_problem(const Matrix& units);

[[nodiscard]] std::unique_ptr<Problem> decimal_product_problem(const Matrix& a_units,
                                                               const Matrix& b_units, int places);

}  // namespace runnel::detail::measure
