#include "paths/hierarchy/hierarchy.hpp"

#include "core/parallel.hpp"
#include "graph/dissection.hpp"
#include "paths/hierarchy/descent.hpp"
#include "paths/hierarchy/prepared.hpp"

namespace runnel::detail::apsp {
namespace {

std::vector<double> pair_lengths(const Numbers& numbers, const Hierarchy& hierarchy,
                                 std::span<const VertexPair> pairs) {
  const EliminationTree& tree = *hierarchy.tree;
  std::vector<double> lengths(pairs.size(), infinity);
  parallel_for(numbers.engine().threads(), std::ssize(pairs), 64,
               [&](std::int64_t i, std::int64_t last) {
                 throw_if_stopped(numbers.job().monitor);
                 std::vector<double> up(tree.height);
                 std::vector<double> down(tree.height);
                 for (; i < last; ++i) {
                   const std::int32_t source = tree.ranks[pairs[i].source];
                   const std::int32_t target = tree.ranks[pairs[i].target];
                   std::int32_t meeting = source;
                   while (meeting >= 0 && !tree.is_under(target, meeting))
                     meeting = tree.parents[meeting];
                   if (meeting < 0) continue;
                   hierarchy.climb(*hierarchy.metric.up, source, up);
                   hierarchy.climb(*hierarchy.metric.down, target, down);
                   for (std::int32_t depth = 0; depth <= tree.depths[meeting]; ++depth) {
                     lengths[i] = std::min(lengths[i], up[depth] + down[depth]);
                   }
                 }
               });
  return lengths;
}

}  // namespace

void Hierarchy::climb(const HigherArcs& arcs, std::int32_t rank, std::span<double> lengths) const {
  const std::int32_t* const depths = tree->depths.data();
  std::fill_n(lengths.begin(), depths[rank], infinity);
  lengths[depths[rank]] = 0;
  for (std::int32_t depth = depths[rank]; depth > 0; --depth, rank = tree->parents[rank]) {
    const double length = lengths[depth];
    if (length == infinity) continue;
    for (std::int32_t arc = arcs.starts[rank], end = arcs.starts[rank + 1]; arc < end; ++arc) {
      double& above = lengths[depths[arcs.ends[arc]]];
      above = std::min(above, length + arcs.weights[arc]);
    }
  }
}

std::optional<Contraction> Contraction::of(Numbers& numbers, const Links& links,
                                           double most_triangles, const Prepared* model) {
  const Monitor& monitor = numbers.job().monitor;
  Contraction contraction;
  if (model != nullptr && model->hierarchy->whole.tree->fits(links)) {
    contraction.tree = model->hierarchy->whole.tree;
  } else {
    const auto order = dissection_order(links, most_triangles, numbers.engine().threads(), monitor);
    if (!order) return std::nullopt;
    contraction.tree = std::make_shared<const EliminationTree>(EliminationTree::of(links, *order));
  }
  std::optional<Links> shortcuts = contract(links, *contraction.tree, most_triangles, monitor);
  if (!shortcuts) return std::nullopt;
  contraction.shortcuts = std::move(*shortcuts);
  return contraction;
}

Hierarchy Contraction::weighed(Numbers& numbers) const {
  numbers.reweight();
  const double heaviest = heaviest_weight(tree->size());
  const auto weight_of = [&](const Edge& edge) {
    return std::min(numbers.reduced(edge), heaviest);
  };
  return {tree, customize(numbers.split(), weight_of, *tree, shortcuts, numbers.engine().threads(),
                          numbers.job().monitor)};
}

RowMethod hierarchy_method(Numbers& numbers, Device& device, const Hierarchy& hierarchy) {
  RowMethod method{Method::sparse, &device, hierarchy.metric.bound};
  if (!device.capabilities().is_host) {
    method.make = [&numbers, &device, hierarchy](const RowShape& shape) {
      return sweep_on_device(numbers, device, hierarchy, shape);
    };
    return method;
  }
  method.make = [&numbers, hierarchy](const RowShape& shape) {
    return sweep_on_host(numbers, hierarchy, shape);
  };
  method.pair_lengths = [&numbers, hierarchy](std::span<const VertexPair> pairs) {
    return pair_lengths(numbers, hierarchy, pairs);
  };
  return method;
}

}  // namespace runnel::detail::apsp
