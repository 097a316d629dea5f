// The choice of a method and a device, by one cost model.
#pragma once

#include <memory>
#include <string>

#include "paths/numbers/numbers.hpp"
#include "paths/tiles/sparse_plan.hpp"

namespace runnel::detail::apsp {

inline constexpr const char* no_room_reason = "the matrix does not fit in memory";

struct MethodChoice {
  Method method = Method::dijkstra;
  bool on_gpu = false;
  std::shared_ptr<const SparsePlan> plan;  ///< For the sparse method.
  std::string reason;                      ///< For RunRecord::method_reason.
};

/// The device for `method`, or with Method::automatic the cheapest method too. Searching would take
/// `search_seconds`, which is infinity where it is ruled out. The host is to read
/// `fetched_entries`.
[[nodiscard]] MethodChoice choose_method(Numbers& numbers, Method method, double search_seconds,
                                         double fetched_entries);

}  // namespace runnel::detail::apsp
