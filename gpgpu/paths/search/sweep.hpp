// A search from each of some origins to all of some goals, by either algorithm.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "paths/bands/totals.hpp"
#include "paths/search/searcher.hpp"

namespace runnel::detail::search {

/// What sample searches say about an average one.
struct Forecast {
  Effort effort;
  double answers = 0;    ///< Goals within reach.
  double sharing = 1;    ///< Searches of a batch that arrive at a node together.
  double magnitude = 0;  ///< Of the largest distance seen.
  bool sampled = false;  ///< If not, there were too few searches to spare any.
};

class Sweep {
 public:
  /// Origins and goals are vertices, and may repeat. `step` is the weight of every edge, without
  /// which there is no searching breadth first.
  Sweep(Searcher& searcher, std::span<const std::int64_t> origins,
        std::span<const std::int64_t> goals, std::optional<double> step);

  /// For running the origins `block` at a time.
  [[nodiscard]] Forecast forecast(std::int64_t block);
  /// How many searches go in a batch, so that each thread has one.
  [[nodiscard]] std::int64_t batch_width(std::int64_t searches) const;

  /// Writes a row for each origin, or a column if `transposed`, and returns the largest magnitude.
  /// If the matrix's type does not hold that, it has stopped early.
  double fill(Algorithm algorithm, const apsp::StoredMatrix& matrix, bool transposed,
              Stretch progress);
  /// Leaves out the pairs of a vertex with itself.
  [[nodiscard]] apsp::Totals total(Algorithm algorithm, Stretch progress);
  /// Of some consecutive origins, by Dijkstra's searches.
  [[nodiscard]] ReachedRows list(std::int64_t first, std::int64_t count, Stretch progress);
  [[nodiscard]] std::int64_t self_pairs() const;

 private:
  struct Origin {
    Node node;
    Node own_goal;  ///< Where the same vertex is a goal.
    std::int64_t index;
  };

  /// The places in the list of goals that a node has.
  [[nodiscard]] std::span<const std::int64_t> places_of(Node node) const {
    return {places_.data() + first_place_[node], static_cast<std::size_t>(worth_[node])};
  }
  [[nodiscard]] std::span<const Origin> batch(std::int64_t index) const;
  [[nodiscard]] std::int64_t batch_count() const;
  [[nodiscard]] Forecast try_search(Searcher::Worker& worker, const Origin& origin,
                                    std::int64_t block) const;
  [[nodiscard]] double sharing_seen_by(const Dijkstra& search, std::int64_t block) const;

  template <typename Visit>
  const Dijkstra& search_one(Searcher::Worker& worker, const Origin& origin, Visit visit) const;
  template <typename Visit>
  void search_batch(Searcher::Worker& worker, std::span<const Origin> origins, Visit visit) const;
  template <typename T>
  double fill_as(Algorithm algorithm, const apsp::StoredMatrix& matrix, bool transposed,
                 Stretch progress);

  Searcher& searcher_;
  std::optional<double> step_;
  std::vector<Origin> origins_;      ///< In order of node, which puts neighbours in one batch.
  std::vector<Node> goal_nodes_;     ///< Each once, in order.
  std::vector<std::int64_t> worth_;  ///< How often each node is a goal.
  std::vector<std::int64_t> first_place_;
  std::vector<std::int64_t> places_;
};

}  // namespace runnel::detail::search
