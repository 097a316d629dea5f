#pragma once

#include <filesystem>

#include "runnel/io.hpp"

namespace runnel::detail {

struct GraphWriteOptions {
  /// `automatic` goes by extension: .bin is edges-bin, .u8 dense-u8, .csv edges, .mtx Matrix
  /// Market, .gr DIMACS and .npy a matrix.
  GraphFormat format = GraphFormat::automatic;
  int threads = 0;
  Monitor monitor;
};

/// Writes a graph so that read_graph finds the same edges; only `edges` keeps the labels, and only
/// it loses vertices that have no edge. Throws UnsupportedError where the format cannot hold the
/// weights, and otherwise behaves as write_matrix.
void write_graph(const std::filesystem::path& path, const Graph& graph,
                 const GraphWriteOptions& options = {});

}  // namespace runnel::detail
