// A solve over ranks from end to end. It bets on narrow types and proves the result as
// paths/shortest_paths.cpp does, from facts that all ranks pool, so they all take the same steps.
#include "mpi/share.hpp"

#include <algorithm>
#include <atomic>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "core/stopwatch.hpp"
#include "graph/graph_data.hpp"
#include "mpi/bands.hpp"
#include "mpi/node_share.hpp"
#include "paths/numbers/lane_choice.hpp"
#include "paths/numbers/lane_rows.hpp"
#include "paths/numbers/reduced_graph.hpp"

namespace runnel::mpi {
namespace {

namespace apsp = detail::apsp;
using apsp::LaneMatrix;

/// Calls visit(place, target, weight) for each edge from `source` to `targets`. `scratch` has
/// room for a row, if the graph is a matrix; only that row of it is read.
template <typename Visit>
void for_each_edge(const detail::GraphData& graph, std::int64_t source, const Side& targets,
                   std::span<double> scratch, Visit visit) {
  if (!graph.matrix) {
    for (const Edge& arc : graph.arcs_from(source)) {
      if (targets.owns(arc.target / targets.block)) {
        visit(targets.place_of(arc.target), arc.target, arc.weight);
      }
    }
    return;
  }
  graph.matrix->read_row(source, scratch);
  for (std::int64_t block = targets.owner; block < targets.blocks(); block += targets.owners) {
    const std::int64_t place = targets.start_of(block);
    const std::int64_t target = block * targets.block;
    for (std::int64_t j = 0, width = targets.width_of(block); j < width; ++j) {
      visit(place + j, target + j, scratch[target + j]);
    }
  }
}

/// Writes the reduced weights of a share, with zeros on the matrix's diagonal.
template <typename T>
void fill(LaneMatrix& share, const Layout& layout, const detail::GraphData& graph,
          const apsp::ReducedGraph& reduced, int threads) {
  const std::int64_t scratch_size = graph.matrix ? graph.vertex_count : 0;
  const bool is_reduced = reduced.spread() > 0;
  share.clear({});
  share.for_rows({}, [&](std::int64_t first, std::int64_t last) {
    std::vector<double> scratch(scratch_size);
    for (std::int64_t i = first; i < last; ++i) {
      const std::int64_t source = layout.rows.vertex_at(i);
      T* const row = share.row<T>(i);
      for_each_edge(
          graph, source, layout.columns, scratch,
          [&](std::int64_t j, std::int64_t target, double weight) {
            row[j] = apsp::to_lane<T>(is_reduced ? reduced.reduce(source, target, weight) : weight);
          });
      if (layout.columns.owns(source / layout.columns.block))
        row[layout.columns.place_of(source)] = 0;
    }
  });
  if (!graph.matrix || graph.directed) return;

  // The lighter of (a, b) and (b, a) counts for both. Neither is negative, or there were a cycle.
  detail::parallel_for(
      threads, share.shape().columns, smallest_block, [&](std::int64_t first, std::int64_t last) {
        std::vector<double> scratch(scratch_size);
        for (std::int64_t j = first; j < last; ++j) {
          for_each_edge(graph, layout.columns.vertex_at(j), layout.rows, scratch,
                        [&](std::int64_t i, std::int64_t /*target*/, double weight) {
                          T& entry = share.row<T>(i)[j];
                          entry = std::min(entry, apsp::to_lane<T>(weight));
                        });
        }
      });
}

/// For each vertex, whether some row has a distance to it.
using Reach = std::vector<bool>;

/// Whether an edge leads out of any of these sets. A word holds one vertex's part in 64 of them.
bool has_way_out(const Graph& graph, const std::set<Reach>& sets, int threads) {
  const std::int64_t n = graph.vertex_count();
  std::atomic<bool> found = false;
  for (auto set = sets.begin(); set != sets.end() && !found;) {
    std::vector<std::uint64_t> members(n);
    for (int bit = 0; bit < 64 && set != sets.end(); ++bit, ++set) {
      for (std::int64_t v = 0; v < n; ++v) members[v] |= std::uint64_t{(*set)[v]} << bit;
    }
    detail::parallel_for(threads, n, 256, [&](std::int64_t first, std::int64_t last) {
      for (std::int64_t source = first; source < last && !found; ++source) {
        if (members[source] == 0) continue;
        for (const Edge& edge : graph.edges_from(source)) {
          if ((members[source] & ~members[edge.target]) != 0) found = true;
        }
      }
    });
  }
  return found;
}

class ShareSolver {
 public:
  ShareSolver(Cluster& cluster, const Layout& layout, detail::Engine& engine, const Graph& graph,
              const JobOptions& job)
      : cluster_(cluster), layout_(layout), engine_(engine), graph_(graph), job_(job) {}

  SolvedShare solve() {
    const apsp::Weights& weights = graph_.data().weights;
    const bool exact = must_be_exact(weights, job_.precision);
    std::vector<ElementType> types =
        allowed_types(weights, static_cast<double>(graph_.vertex_count()), job_.precision);
    // What cannot fit even in the narrowest type is refused before any work on the graph.
    std::ignore =
        place_share(cluster_, layout_, engine_, job_.variant, types, ways_past_float64(weights));
    run_.seconds.setup += watch_.lap();

    const apsp::ReducedGraph reduced(graph_, {});
    if (reduced.spread() >= apsp::result_limit(ElementType::f64, exact))
      apsp::throw_too_wide(ElementType::f64, exact);
    reduced.drop_narrow_lanes(types, engine_.threads());
    run_.seconds.upload += watch_.lap();

    while (true) {
      const detail::Placement placement =
          place_share(cluster_, layout_, engine_, job_.variant, types, ways_past_float64(weights));
      const ElementType type = placement.type;
      LaneMatrix share = solve_in_lanes(placement, reduced);
      const std::optional<double> magnitude = prove(share, reduced, exact);
      run_.seconds.download += watch_.lap();
      if (magnitude) {
        if (*magnitude >= apsp::result_limit(ElementType::f64, exact))
          apsp::throw_too_wide(ElementType::f64, exact);
        describe(run_, placement);
        return {std::move(share), reduced.shift(),
                needs_float64(weights, job_.precision, type, *magnitude), run_, effort_};
      }
      std::erase_if(types, [&](ElementType other) { return other <= type; });
      if (types.empty()) apsp::throw_too_wide(type, exact);
    }
  }

 private:
  LaneMatrix solve_in_lanes(const detail::Placement& placement, const apsp::ReducedGraph& reduced) {
    detail::Device& device = placement.device;
    const detail::DeviceScope scope(device);
    auto& kernels = engine_.kernels<apsp::TileKernels>(placement.variant, placement.type);
    run_.seconds.setup += watch_.lap();

    LaneMatrix share(layout_.rows.size(), layout_.columns.size(), placement.type,
                     engine_.threads());
    detail::visit_type(placement.type, [&]<typename T>(T) {
      fill<T>(share, layout_, graph_.data(), reduced, engine_.threads());
    });
    const std::unique_ptr<detail::Buffer> buffer = share.send(device, {});
    cluster_.barrier();
    run_.seconds.upload += watch_.lap();

    run_rounds(cluster_, layout_, device, kernels, buffer->view(), effort_);
    cluster_.barrier();
    run_.seconds.compute += watch_.lap();

    share.receive(device, *buffer, {});
    return share;
  }

  /// The largest magnitude of any distance, or nothing if the type were too narrow.
  std::optional<double> prove(const LaneMatrix& share, const apsp::ReducedGraph& reduced,
                              bool exact) {
    apsp::LaneRange range;
    for (const auto& part : cluster_.gather(cluster_.world(), share.range({}))) range.merge(part);
    if (range.largest >= apsp::result_limit(share.type(), exact)) return std::nullopt;
    if (!caps_are_unreachable(range, reduced.heaviest_edge(), share.type()) &&
        outgrows_cap(share)) {
      return std::nullopt;
    }
    const apsp::Shift whole = reduced.shift();
    if (whole.rows.empty()) return range.largest;
    const auto part_of = [](const std::vector<double>& offsets, const Side& side) {
      std::vector<double> part(side.size());
      for (std::int64_t i = 0; i < side.size(); ++i) part[i] = offsets[side.vertex_at(i)];
      return part;
    };
    return largest(share.magnitude(
        {part_of(whole.rows, layout_.rows), part_of(whole.columns, layout_.columns)}));
  }

  /// Whether some capped distance is one edge beyond a known one, and so is not truly unreachable.
  /// The vertices of a strongly connected component reach the same set, so few sets are distinct.
  bool outgrows_cap(const LaneMatrix& share) {
    std::set<Reach> sets;
    deal_bands(cluster_, layout_, share, engine_.threads(),
               [&](std::int64_t, const LaneMatrix& band) {
                 detail::visit_type(band.type(), [&]<typename T>(T) {
                   Reach reach(band.shape().columns);
                   for (std::int64_t i = 0; i < band.shape().rows; ++i) {
                     std::transform(band.row<T>(i), band.row<T>(i) + reach.size(), reach.begin(),
                                    [](T distance) { return distance < apsp::cap<T>; });
                     sets.insert(reach);
                   }
                 });
               });
    return largest(has_way_out(graph_, sets, engine_.threads()) ? 1 : 0) > 0;
  }

  double largest(double own) { return std::ranges::max(cluster_.gather(cluster_.world(), own)); }

  Cluster& cluster_;
  const Layout& layout_;
  detail::Engine& engine_;
  const Graph& graph_;
  const JobOptions& job_;
  detail::Stopwatch watch_;
  RunRecord run_{.method = "dense"};
  Effort effort_;
};

}  // namespace

SolvedShare solve_share(Cluster& cluster, const Layout& layout, detail::Engine& engine,
                        const Graph& graph, const JobOptions& job) {
  return ShareSolver(cluster, layout, engine, graph, job).solve();
}

}  // namespace runnel::mpi
