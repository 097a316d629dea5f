// The choice of a method and a device, by one cost model.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "paths/hierarchy/hierarchy.hpp"
#include "paths/numbers/solver.hpp"
#include "paths/tiles/sparse_plan.hpp"

namespace runnel::detail::apsp {

inline constexpr const char* no_room_reason = "the matrix does not fit in memory";

struct MethodChoice {
  Method method = Method::dijkstra;
  Device* gpu = nullptr;  ///< Null for the host.
  // The sparse method has one of these two, unless the graph has been prepared.
  std::shared_ptr<const Contraction> contraction;
  std::shared_ptr<const SparsePlan> plan;
  double seconds = infinity;
};

struct MethodChoices {
  std::vector<MethodChoice> best_first;  ///< There is at least one.
  std::string reason;                    ///< For RunRecord::method_reason.
};

/// The ways to do a table by `method`, or by any with Method::automatic. `search_seconds` tells how
/// long searching would take, and is empty where that is ruled out.
[[nodiscard]] MethodChoices choose_method(Numbers& numbers, Method method, const Table& table,
                                          Use use, const std::function<double()>& search_seconds);

}  // namespace runnel::detail::apsp
