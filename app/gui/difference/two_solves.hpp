// One graph solved in two ways, with all that the difference view shows of it.
#pragma once

#include <array>
#include <functional>
#include <memory>

#include "gui/difference/discrepancy.hpp"
#include "gui/widgets/backends.hpp"
#include "runnel/job.hpp"

namespace runnel::gui {

struct Contender {
  BackendChoice choice;
  Precision precision = Precision::automatic;

  bool operator==(const Contender&) const = default;
};

struct DifferenceRequest {
  std::array<Contender, 2> sides;
  bool in_thirds = false;  ///< Solve in_thirds() of the graph.
  bool sparse = false;     ///< The method of both sides: sparse, or else dense.

  bool operator==(const DifferenceRequest&) const = default;
};

/// The back end that was asked for, or else the best GPU one, against the CPU; or against the best
/// other if it is the CPU. Only where there is no other does a back end meet itself.
[[nodiscard]] DifferenceRequest first_request(const Backends& backends, const BackendChoice& asked);

/// The same back ends on fractional weights, with float32 against float64.
[[nodiscard]] DifferenceRequest rounding_request(DifferenceRequest request);

struct TwoSolves {
  DifferenceRequest request;
  Graph graph;  ///< As it was opened, for its labels.
  std::array<RunRecord, 2> runs;
  /// A, B and A - B. The last reads the first two, so there is no third matrix.
  std::array<std::shared_ptr<const Pyramid>, 3> pyramids;
  ValueStatistics both;  ///< Of A and B together.
  Discrepancy discrepancy;
};

/// `order` is as in PyramidOptions.
[[nodiscard]] TwoSolves solve_twice(
    const Graph& graph, const DifferenceRequest& request,
    const std::function<Context&(const BackendChoice&)>& context_for,
    const std::vector<std::int64_t>& order = {}, const Monitor& monitor = {});
/// The same results, shown in another order.
[[nodiscard]] TwoSolves reordered(TwoSolves solves, const std::vector<std::int64_t>& order,
                                  const Monitor& monitor = {});

/// A sentence on why the results agree or differ.
[[nodiscard]] std::string explanation(const TwoSolves& solves);

}  // namespace runnel::gui
