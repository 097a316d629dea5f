#include "generate/sizes.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "core/host_memory.hpp"
#include "runnel/error.hpp"
#include "runnel/graph.hpp"

namespace runnel::detail {

void check_count(std::string_view what, std::int64_t count, std::int64_t least) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  if (count >= least && count <= most) return;
  throw InputError(
      fmt::format("the number of {} must be from {} to {}, not {}", what, least, most, count));
}

void check_graph_size(std::int64_t vertices, std::int64_t arcs_per_vertex) {
  check_count("vertices", vertices);
  constexpr double bytes_per_arc = 3 * sizeof(Edge);  // Sorting them takes copies.
  require_memory(
      "the graph", "on the host",
      static_cast<double>(vertices) * static_cast<double>(arcs_per_vertex + 1) * bytes_per_arc,
      available_host_bytes());
}

std::int64_t lattice_side(std::int64_t places) {
  return static_cast<std::int64_t>(std::ceil(std::sqrt(static_cast<double>(places))));
}

}  // namespace runnel::detail
