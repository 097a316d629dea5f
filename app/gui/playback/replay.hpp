// What the playback view plays: a recorded solve of the open graph, or of a part of it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "paths/playback.hpp"
#include "runnel/graph.hpp"

namespace runnel::gui {

enum class PivotOrder {
  file,      ///< As the graph numbers its vertices.
  outwards,  ///< Breadth first from one vertex, so that paths spread from a corner of the matrix.
};

/// No replay has more vertices.
inline constexpr std::int64_t most_replay_vertices = 2048;
/// A round for each vertex means reading the whole matrix back that many times.
inline constexpr std::int64_t most_per_pivot_vertices = 512;

struct ReplayRequest {
  std::int64_t vertices = most_replay_vertices;  ///< At most.
  PivotOrder order = PivotOrder::file;
  detail::apsp::RecordingOptions recording;
};

/// Why a replay has no more vertices than it has.
enum class ReplayLimit { whole_graph, request, per_pivot, largest_component, memory };

/// The phases of one round taken together.
struct RoundTotal {
  std::size_t last_frame = 0;
  std::int64_t changed = 0;
  std::int64_t connected = 0;
  std::int64_t reachable = 0;
};

struct Replay {
  Graph graph;  ///< What was solved. Its vertices keep their labels.
  std::int64_t whole_vertices = 0;
  ReplayLimit limit = ReplayLimit::whole_graph;
  detail::apsp::Recording recording;
  bool crosses_zones = false;  ///< The graph has terminals, which a recording does not heed.

  [[nodiscard]] const std::vector<detail::apsp::Frame>& frames() const { return recording.frames; }
  [[nodiscard]] int rounds() const { return frames().back().round; }
  /// From round 1 on.
  [[nodiscard]] std::vector<RoundTotal> round_totals() const;
};

/// The most vertices that a replay of this variant can have.
[[nodiscard]] std::int64_t most_vertices_for(const std::string& variant);

/// A graph with too many vertices is cut down to those fewest edges away from one vertex of its
/// largest component. If the recording outgrows its budget, that part is halved until it fits.
[[nodiscard]] Replay make_replay(Context& context, const Graph& graph,
                                 const ReplayRequest& request);

}  // namespace runnel::gui
