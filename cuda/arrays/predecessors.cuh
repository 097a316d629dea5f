// Trees of shortest paths from finished distances: the method of paths/outputs/path.cpp, a block a
// source.
//
// A thread owns every 256th vertex. In each round, those outside the tree look at the edges from
// its newest members and keep the one with the least slack. All with no slack but for rounding then
// join; if there is none, the one with the least does. So zero-weight cycles make no loops.
#pragma once

#include "cuda/arrays/weights.cuh"

namespace runnel::detail::cuda {

struct Trees {
  EdgeWeights weights;
  CappedNumbers distances;      ///< In the same reduced weights.
  double rounding;              ///< Slack of up to this times a distance counts as none.
  const std::int64_t* sources;  ///< Null for every vertex in turn.
  std::int32_t* predecessors;
  std::int32_t none;
  double* slacks;         ///< n for each block.
  std::int32_t* members;  ///< n for each block, in the order in which they joined.
};

/// The slack of a vertex that has joined, or never will.
inline constexpr double not_waiting = -1;

/// Doubles that are not negative sort as their bits do.
__device__ inline unsigned long long bits_of(double slack) {
  return static_cast<unsigned long long>(__double_as_longlong(slack));
}

static __global__ void __launch_bounds__(pass_threads) grow_trees(Trees trees, int first_row) {
  __shared__ int size;
  __shared__ unsigned long long least_slack;
  const int n = static_cast<int>(trees.distances.lanes.rows);
  const int thread = static_cast<int>(threadIdx.x);
  const std::int64_t row = first_row + blockIdx.x;
  const auto source = static_cast<int>(trees.sources != nullptr ? trees.sources[row] : row);
  std::int32_t* before = trees.predecessors + row * n;
  double* slacks = trees.slacks + std::int64_t{blockIdx.x} * n;
  std::int32_t* members = trees.members + std::int64_t{blockIdx.x} * n;
  const auto join = [&](int vertex) {
    slacks[vertex] = not_waiting;
    members[atomicAdd(&size, 1)] = vertex;
  };

  for (int to = thread; to < n; to += pass_threads) {
    before[to] = trees.none;
    slacks[to] = to != source && trees.distances(source, to) < endless ? endless : not_waiting;
  }
  if (thread == 0) {
    members[0] = source;
    size = 1;
  }
  for (int first = 0;;) {
    __syncthreads();  // The newest members are all listed.
    const int last = size;
    if (first == last) return;
    if (thread == 0) least_slack = bits_of(endless);
    __syncthreads();  // Everyone has read the size before it grows.

    for (int to = thread; to < n; to += pass_threads) {
      double slack = slacks[to];
      if (slack == not_waiting) continue;
      const double distance = trees.distances(source, to);
      int best = before[to];
      for (int member = first; member < last; ++member) {
        const int from = members[member];
        const double excess =
            fmax(0.0, trees.distances(source, from) + trees.weights(from, to) - distance);
        // Members are listed in no fixed order, so a tie goes by number.
        if (excess < slack || (excess == slack && excess < endless && from < best)) {
          slack = excess;
          best = from;
        }
      }
      slacks[to] = slack;
      before[to] = best;
      if (slack <= trees.rounding * distance) join(to);
      if (bits_of(slack) < least_slack) atomicMin(&least_slack, bits_of(slack));
    }
    first = last;

    __syncthreads();  // All have joined that could.
    if (__syncthreads_or(size > last) != 0 || least_slack == bits_of(endless)) continue;
    for (int to = thread; to < n; to += pass_threads) {
      if (bits_of(slacks[to]) == least_slack) join(to);
    }
  }
}

}  // namespace runnel::detail::cuda
