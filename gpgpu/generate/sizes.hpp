// The sizes of what is generated.
#pragma once

#include <cstdint>
#include <string_view>

namespace runnel::detail {

/// Throws InputError unless the count is from `least` to the most that an int32 holds.
void check_count(std::string_view what, std::int64_t count, std::int64_t least = 0);

/// Throws unless the host has room to build a graph of this many vertices and arcs.
void check_graph_size(std::int64_t vertices, std::int64_t arcs_per_vertex);

/// The least side of a square with this many places.
[[nodiscard]] std::int64_t lattice_side(std::int64_t places);

}  // namespace runnel::detail
