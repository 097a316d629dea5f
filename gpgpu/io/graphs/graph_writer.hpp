#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "runnel/io.hpp"

namespace runnel::detail {

/// What is known of a graph before it is made.
struct GraphOutline {
  std::int64_t vertices = 0;
  double arcs = 0;  ///< A little low, where it is not exact. An undirected edge is two.
  bool directed = true;
  std::span<const double> weights;  ///< A sample.
};

/// Throws what write_graph would about the path, and if such a graph cannot fit the disk or format.
void check_graph_output(const std::filesystem::path& path, const GraphOutline& graph,
                        GraphFormat format);

/// A little under the bytes that such numbers take in text, on average and with a separator each.
[[nodiscard]] double least_text_bytes(std::span<const double> sample, bool is_float64);

}  // namespace runnel::detail
