// Seeded inputs for `runnel generate`, benchmarks and tests. One seed gives the same numbers on
// every platform and with any number of threads. Options out of range throw InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "runnel/io.hpp"

namespace runnel::detail {

/// Uniform from `min` to `max`, both included: whole numbers, or else float32 values.
struct WeightRange {
  double min = 1;
  double max = 1000;
  bool fractional = false;
};

struct GraphRecipe {
  std::int64_t vertices = 1000;
  std::int64_t edges_per_vertex = 8;  ///< For random and scale-free graphs.
  WeightRange weights;
  bool directed = true;
  std::uint64_t seed = 1;
};

/// Each vertex draws edges to that many distinct others, or to all where there are too few.
[[nodiscard]] Graph random_graph(const GraphRecipe& recipe);

/// An edge between every two vertices, computed when it is read: the graph takes no memory.
[[nodiscard]] Graph complete_graph(const GraphRecipe& recipe);

/// Each vertex is joined to its four neighbours on a square lattice, whose last row may be short.
/// In a directed grid the two ways of a link have weights of their own.
[[nodiscard]] Graph grid_graph(const GraphRecipe& recipe);

/// Preferential attachment: each new vertex links to older ones, chosen in proportion to their
/// degrees. In a directed graph the two ways of a link have weights of their own.
[[nodiscard]] Graph scale_free_graph(const GraphRecipe& recipe);

struct GeneratedGraph {
  Graph graph;
  std::vector<Position> positions;  ///< Of each vertex, or empty.
};

/// A connected planar network of streets and faster main roads, about three to a junction. A weight
/// is a travel time, scaled into the range. In a directed network the two ways differ a little.
[[nodiscard]] GeneratedGraph road_network(const GraphRecipe& recipe);

enum class GraphKind { road, grid, random, scale_free, complete };

/// By one of the above. Only roads, in the unit square, and grids have positions.
[[nodiscard]] GeneratedGraph generate_graph(GraphKind kind, const GraphRecipe& recipe);

/// Refuses a file that cannot hold the graph before it makes one.
Graph write_random_graph(const std::filesystem::path& path, GraphKind kind,
                         const GraphRecipe& recipe, const GraphWriteOptions& options);

/// Entries are computed when they are read: the matrix takes no memory.
[[nodiscard]] Matrix random_matrix(std::int64_t rows, std::int64_t columns,
                                   const WeightRange& values, std::uint64_t seed);

void write_random_matrix(const std::filesystem::path& path, std::int64_t rows, std::int64_t columns,
                         const WeightRange& values, std::uint64_t seed,
                         const WriteOptions& options);

struct DescriptorRecipe {
  std::int64_t count = 1000;
  std::int64_t dimension = 128;
  bool bytes = false;  ///< Uniform uint8; otherwise float32, each row scaled to sum √dimension.
  std::uint64_t seed = 1;
};

/// Writes a .npy of shape (count, dimension).
void write_descriptors(const std::filesystem::path& path, const DescriptorRecipe& recipe,
                       const Monitor& monitor = {});

/// Writes a float32 .npy of shape (count, 4, 4), uniform from -1 to 1.
void write_mat4_stream(const std::filesystem::path& path, std::int64_t count, std::uint64_t seed,
                       const Monitor& monitor = {});

}  // namespace runnel::detail
