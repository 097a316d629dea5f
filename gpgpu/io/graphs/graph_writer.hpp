#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "runnel/io.hpp"

namespace runnel::detail {

struct GraphWriteOptions {
  /// `automatic` goes by extension: .bin is edges-bin, .u8 dense-u8, .csv edges, .mtx Matrix
  /// Market, .gr DIMACS and .npy a matrix.
  GraphFormat format = GraphFormat::automatic;
  int threads = 0;
  Monitor monitor;
};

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

/// Writes a graph so that read_graph finds the same edges; only `edges` keeps the labels, and only
/// it loses vertices that have no edge. Throws UnsupportedError where the format cannot hold the
/// weights, and otherwise behaves as write_matrix.
void write_graph(const std::filesystem::path& path, const Graph& graph,
                 const GraphWriteOptions& options = {});

}  // namespace runnel::detail
