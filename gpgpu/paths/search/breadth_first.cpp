// Hundreds of breadth-first searches at once, each as one bit of a vector.
//
// All searches that reach a node at the same step leave it together, at the cost of one: an OR of
// two vectors for each arc. In a network of small diameter, or from origins that lie close
// together, a node is reached at only a few different steps.
#include "paths/search/breadth_first.hpp"

#include <algorithm>
#include <utility>

#include "core/wide_loop.hpp"

namespace runnel::detail::search {
namespace {

constexpr int set_words = batch_size / 64;

}  // namespace

BreadthFirst::BreadthFirst(const Network& network)
    : network_(network),
      seen_(network.node_count()),
      offered_(seen_.size()),
      has_offer_(seen_.size() / 64 + 1),
      was_used_(has_offer_.size()),
      front_(seen_.size() + 1),
      arrivals_(front_.size()) {}

RUNNEL_WIDE_LOOP void BreadthFirst::offer_along_arcs() {
  const std::int64_t* first_arc = network_.first_arc.data();
  const Node* heads = network_.heads.data();
  SearchSet* offered = offered_.data();
  std::uint64_t* has_offer = has_offer_.data();
  for (std::size_t i = 0; i < front_size_; ++i) {
    const SearchSet leaving = arrivals_[i];
    const std::int64_t last = first_arc[front_[i] + 1];
    for (std::int64_t arc = first_arc[front_[i]]; arc < last; ++arc) {
      const auto head = static_cast<std::uint32_t>(heads[arc]);
#pragma omp simd
      for (int word = 0; word < set_words; ++word) offered[head].words[word] |= leaving.words[word];
      has_offer[head / 64] |= std::uint64_t{1} << head % 64;
    }
  }
}

/// The new front comes out in order of node, so the next step reads the arcs in order too.
RUNNEL_WIDE_LOOP void BreadthFirst::accept_offers() {
  SearchSet* seen = seen_.data();
  SearchSet* offered = offered_.data();
  SearchSet* arrivals = arrivals_.data();
  Node* front = front_.data();
  std::size_t size = 0;
  for (std::size_t group = 0; group < has_offer_.size(); ++group) {
    if (has_offer_[group] == 0) continue;
    was_used_[group] = 1;
    for (auto nodes = std::exchange(has_offer_[group], 0); nodes != 0; nodes &= nodes - 1) {
      const std::size_t node = 64 * group + std::countr_zero(nodes);
#pragma omp simd
      for (int word = 0; word < set_words; ++word) {
        arrivals[size].words[word] = offered[node].words[word] & ~seen[node].words[word];
        seen[node].words[word] |= offered[node].words[word];
        offered[node].words[word] = 0;
      }
      std::uint64_t any = 0;
      for (const std::uint64_t word : arrivals[size].words) any |= word;
      front[size] = static_cast<Node>(node);
      size += any != 0 ? 1 : 0;
    }
  }
  front_size_ = size;
}

RUNNEL_WIDE_LOOP static std::int64_t count_bits(std::span<const Node> nodes, const SearchSet* sets,
                                                const std::int64_t* worth) {
  std::int64_t total = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    int bits = 0;
    for (const std::uint64_t word : sets[i].words) bits += std::popcount(word);
    total += bits * worth[nodes[i]];
  }
  return total;
}

void BreadthFirst::start(std::span<const Node> origins) {
  for (std::size_t group = 0; group < was_used_.size(); ++group) {
    if (std::exchange(was_used_[group], 0) == 0) continue;
    const std::size_t first = 64 * group;
    std::fill_n(&seen_[first], std::min<std::size_t>(64, seen_.size() - first), SearchSet{});
  }
  for (int search = 0; search < std::ssize(origins); ++search) {
    const Node origin = origins[search];
    offered_[origin].insert(search);
    has_offer_[origin / 64] |= std::uint64_t{1} << origin % 64;
  }
  accept_offers();
}

void BreadthFirst::step() {
  offer_along_arcs();
  accept_offers();
}

std::int64_t BreadthFirst::count_arrivals(std::span<const std::int64_t> worth) const {
  return count_bits(front(), arrivals_.data(), worth.data());
}

}  // namespace runnel::detail::search
