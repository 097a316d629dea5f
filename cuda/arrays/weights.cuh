// The edges of a caller's matrix, and the potentials that make none of them negative.
#pragma once

#include <utility>

#include "core/progress.hpp"
#include "cuda/arrays/entries.cuh"
#include "graph/decimals.hpp"
#include "paths/numbers/potentials.hpp"

namespace runnel::detail::cuda {

/// Reads as the weight from one vertex to another, or infinity. A loop counts only if negative.
struct EdgeWeights {
  Numbers entries;
  bool directed;
  bool unweighted;
  const double* potential = nullptr;  ///< If not null, the weights are reduced by it.
  apsp::Scale scale;

  __device__ double operator()(std::int64_t from, std::int64_t to) const {
    const double weight = directed ? stored(from, to) : fmin(stored(from, to), stored(to, from));
    if (from == to && weight >= 0) return endless;
    return potential == nullptr ? weight : fmax(0.0, weight + (potential[from] - potential[to]));
  }

  [[nodiscard]] __device__ double stored(std::int64_t from, std::int64_t to) const {
    const double entry = entries(from, to);
    if (entry == 0 || !isfinite(entry)) return endless;
    return unweighted ? 1 : scale.to_units(entry);
  }
};

/// One pass of Bellman-Ford. A thread owns a vertex, and reads down its column of the matrix. Sums
/// are rounded up, so rounding never fakes a cycle.
struct LowerPotential {
  EdgeWeights weights;
  double nudge;
  const double* before;
  double* after;
  std::int64_t* parent;
  int* any_lowered;

  __device__ void operator()(std::int64_t /*row*/, std::int64_t to) const {
    double least = before[to];
    std::int64_t least_from = apsp::no_vertex;
    for (std::int64_t from = 0; from < weights.entries.rows; ++from) {
      const double weight = weights(from, to);
      const double raised = weight == trunc(weight) ? weight : weight + nudge * fabs(weight);
      const double through = __dadd_ru(before[from], raised);
      if (through < least) {
        least = through;
        least_from = from;
      }
    }
    after[to] = least;
    if (least_from == apsp::no_vertex) return;
    parent[to] = least_from;
    *any_lowered = 1;
  }
};

/// Leaves the potentials of paths/numbers/potentials.hpp in `potential`, or returns a negative
/// cycle. The host looks for one among the parents after passes 1, 2, 4, 8 and so on.
inline apsp::Cycle settle_potentials(const Workbench& bench, const EdgeWeights& weights,
                                     double nudge, const Scratch<double>& potential,
                                     const Monitor& monitor) {
  const std::int64_t n = weights.entries.rows;
  const Scratch<double> spare(bench.device(), n);
  const Scratch<std::int64_t> parent(bench.device(), n);
  const Scratch<int> any_lowered(bench.device(), 1);
  potential.upload(std::vector<double>(n));
  parent.upload(std::vector<std::int64_t>(n, apsp::no_vertex));

  LowerPotential pass{weights,      nudge,         potential.data(),
                      spare.data(), parent.data(), any_lowered.data()};
  for (std::int64_t passes = 1;; ++passes) {
    throw_if_stopped(monitor);
    any_lowered.upload({0});
    bench.for_each(1, n, pass);
    // A pass that lowers nothing leaves both copies the same.
    if (any_lowered.download().front() == 0) return {};
    if ((passes & (passes - 1)) == 0) {
      if (apsp::Cycle cycle = apsp::cycle_among(parent.download()); !cycle.empty()) return cycle;
    }
    pass.before = pass.after;
    pass.after = passes % 2 == 0 ? spare.data() : potential.data();
  }
}

}  // namespace runnel::detail::cuda
