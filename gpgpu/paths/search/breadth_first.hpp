#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "paths/search/network.hpp"

namespace runnel::detail::search {

/// How many breadth-first searches run as one.
inline constexpr int batch_size = 256;

/// A bit for each search of a batch.
struct alignas(batch_size / 8) SearchSet {
  std::array<std::uint64_t, batch_size / 64> words{};

  [[nodiscard]] bool contains(int search) const { return (words[search / 64] >> search % 64) & 1; }
  void insert(int search) { words[search / 64] |= std::uint64_t{1} << search % 64; }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (int word = 0; word < std::ssize(words); ++word) {
      for (std::uint64_t bits = words[word]; bits != 0; bits &= bits - 1) {
        visit(64 * word + std::countr_zero(bits));
      }
    }
  }
};

/// A batch of breadth-first searches, taken a step at a time. Weights are ignored.
class BreadthFirst {
 public:
  static constexpr int bytes_a_node = 3 * sizeof(SearchSet) + 16;

  explicit BreadthFirst(const Network& network);

  /// Search i begins at `origins[i]`, of which there are at most batch_size.
  void start(std::span<const Node> origins);
  /// Follows one more arc in every search.
  void step();

  /// The nodes that some search has just reached for the first time. It ends up empty.
  [[nodiscard]] std::span<const Node> front() const { return {front_.data(), front_size_}; }
  /// For each of those, the searches that did.
  [[nodiscard]] std::span<const SearchSet> arrivals() const {
    return {arrivals_.data(), front_size_};
  }
  /// How many arrivals those are, if each at `node` counts `worth[node]` times.
  [[nodiscard]] std::int64_t count_arrivals(std::span<const std::int64_t> worth) const;

  [[nodiscard]] bool has_reached(int search, Node node) const {
    return seen_[node].contains(search);
  }

 private:
  void offer_along_arcs();
  void accept_offers();

  const Network& network_;
  std::vector<SearchSet> seen_;
  std::vector<SearchSet> offered_;        ///< Empty between steps.
  std::vector<std::uint64_t> has_offer_;  ///< A bit for each node.
  std::vector<std::uint8_t> was_used_;    ///< For each word of those, whether it was ever set.
  std::vector<Node> front_;
  std::vector<SearchSet> arrivals_;
  std::size_t front_size_ = 0;
};

}  // namespace runnel::detail::search
