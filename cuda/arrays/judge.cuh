// The twin of match/judge.hpp: scores the rows that a search proposed, from the caller's own
// numbers, and keeps each query's best in order.
//
// A warp owns a query. Its threads share the sum over a row, and its first thread keeps the list.
#pragma once

#include "cuda/arrays/entries.cuh"
#include "match/proof.hpp"

namespace runnel::detail::cuda {

inline constexpr int judge_threads = 32;

template <typename Term>
__device__ double sum_in_warp(std::int64_t count, Term term) {
  double sum = 0;
  for (std::int64_t j = threadIdx.x % judge_threads; j < count; j += judge_threads) sum += term(j);
  for (int apart = judge_threads / 2; apart > 0; apart /= 2) {
    sum += __shfl_xor_sync(~0U, sum, apart);
  }
  return sum;
}

/// Reads as match::Encoding transforms a set, before the rounding to float32.
struct EncodedRows {
  Numbers values;
  int exponent;
  /// For cosines, two for each row: its largest magnitude, and its length in units of that.
  const double* measures;

  __device__ double operator()(std::int64_t row, std::int64_t column) const {
    const double value = values(row, column);
    if (measures == nullptr) return exponent == 0 ? value : scalbn(value, exponent);
    return value == 0 ? 0 : value / measures[2 * row] / measures[2 * row + 1];
  }
};

/// Dividing by the largest magnitude first keeps the squares in range. It also gives rows that are
/// multiples of each other the same unit vector, so that they tie.
struct MeasureRow {
  Numbers values;
  double* measures;

  __device__ void operator()(std::int64_t row, std::int64_t /*thread*/) const {
    double largest = 0;
    for (std::int64_t j = 0; j < values.columns; ++j) largest = fmax(largest, fabs(values(row, j)));
    const double squares = sum_in_warp(values.columns, [&](std::int64_t j) {
      const double share = values(row, j) / largest;
      return share * share;
    });
    measures[2 * row] = largest;
    measures[2 * row + 1] = sqrt(squares);
  }
};

/// Until a list is reported, its scores are costs: squared distances, negated dot products, 1 - cos
/// or differing bits, all of the encoded rows.
struct Judge {
  EncodedRows queries;
  EncodedRows train;
  Metric metric;
  MatchArrays lists;
  std::int64_t k;

  [[nodiscard]] __device__ double cost(std::int64_t query, std::int64_t row) const {
    const auto sum = [&](auto term) {
      return sum_in_warp(train.values.columns,
                         [&](std::int64_t j) { return term(queries(query, j), train(row, j)); });
    };
    const auto product = [](double q, double t) { return q * t; };
    const auto square = [](double q, double t) { return (q - t) * (q - t); };
    switch (metric) {
      case Metric::l2: return sum(square);
      case Metric::dot: return -sum(product);
      // Half the squared distance between unit vectors does not cancel near 0.
      case Metric::cosine: return sum(product) == 0 ? 1 : sum(square) / 2;
      case Metric::hamming: break;
    }
    return sum([](double q, double t) {
      return static_cast<double>(__popc(static_cast<unsigned>(q) ^ static_cast<unsigned>(t)));
    });
  }

  /// Puts a train row in the query's list, if it is good enough.
  __device__ void offer(std::int64_t query, std::int64_t row) const {
    const double offered = cost(query, row);
    if (threadIdx.x % judge_threads != 0) return;
    std::int64_t* indices = lists.indices + query * k;
    double* costs = lists.scores + query * k;
    std::int64_t place = k;
    for (; place > 0; --place) {
      const double above = costs[place - 1];
      if (above < offered || (above == offered && indices[place - 1] < row)) break;
      if (place == k) continue;
      indices[place] = indices[place - 1];
      costs[place] = above;
    }
    if (place == k) return;
    indices[place] = row;
    costs[place] = offered;
  }
};

/// Offers the lists of one search of two blocks.
struct OfferLists {
  Judge judge;
  const match::Neighbour* lists;
  std::int64_t length;
  std::int64_t first_query;
  std::int64_t first_row;
  /// For each query, a key that no row outside the lists beats. Null if the lists leave none out.
  match::Key* floors;

  __device__ void operator()(std::int64_t i, std::int64_t thread) const {
    const match::Neighbour* list = lists + i * length;
    for (std::int64_t j = 0; j < length; ++j) {
      judge.offer(first_query + i, first_row + list[j].index);
    }
    if (floors == nullptr || thread != 0) return;
    floors[first_query + i] = min(floors[first_query + i], list[length - 1].key);
  }
};

/// Where the rows outside the lists cannot be ruled out, empties a query's list and marks it.
struct DoubtLists {
  Judge judge;
  match::Proof proof;
  bool keys_decide;
  bool lists_are_short;  ///< Whether the kernels' lists had fewer than k places.
  const match::Key* floors;
  bool* is_doubted;
  int* any_doubted;

  __device__ void operator()(std::int64_t query, std::int64_t thread) const {
    const double length = sqrt(sum_in_warp(judge.queries.values.columns, [&](std::int64_t j) {
      return judge.queries(query, j) * judge.queries(query, j);
    }));
    if (thread != 0) return;
    double* costs = judge.lists.scores + query * judge.k;
    const bool is_sure =
        floors[query] == match::worst_key ||
        (!lists_are_short &&
         (keys_decide || proof.beats_all_from(costs[judge.k - 1], length, floors[query])));
    is_doubted[query] = !is_sure;
    if (is_sure) return;
    for (std::int64_t place = 0; place < judge.k; ++place) costs[place] = endless;
    *any_doubted = 1;
  }
};

/// Offers a run of train rows, each in turn, to the marked queries.
struct OfferEveryRow {
  Judge judge;
  const bool* is_doubted;
  std::int64_t first_row;
  std::int64_t last_row;

  __device__ void operator()(std::int64_t query, std::int64_t /*thread*/) const {
    if (!is_doubted[query]) return;
    for (std::int64_t row = first_row; row < last_row; ++row) judge.offer(query, row);
  }
};

}  // namespace runnel::detail::cuda
