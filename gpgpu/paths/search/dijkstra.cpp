// Dijkstra's search with buckets in place of most of the heap.
//
// Waiting nodes are sorted only as far as their bucket, a range of lengths about one light arc
// wide. Within a bucket they are scanned in rounds, in any order, and the few that were scanned too
// early are scanned again; once a bucket stays empty, its nodes are settled. The scans of a round
// do not wait for each other, so the processor overlaps them, which the pops of a heap forbid. On
// road networks that is four times as fast as a binary heap.
//
// A heap still takes what lies beyond the ring of buckets, and takes everything if the weights are
// such that too many scans are repeated.
#include "paths/search/dijkstra.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "graph/value_range.hpp"
#include "paths/bands/cap.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::search {

using apsp::infinity;

/// Narrow enough that hardly any two lengths share a bucket, and wide enough to have an inverse.
constexpr double narrowest_bucket = 0x1p-1000;

double bucket_width_for(const Network& network) {
  constexpr std::size_t most_samples = 1024;
  const std::size_t arcs = network.weights.size();
  std::vector<double> weights;
  for (std::size_t arc = 0; arc < arcs; arc += (arcs / most_samples) | 1) {
    if (network.weights[arc] > 0) weights.push_back(network.weights[arc]);
  }
  if (weights.empty()) return 1;
  // About one arc a node is lighter than this, and so can lead back into the same bucket.
  const double share = std::min(0.5, network.node_count() / static_cast<double>(arcs));
  const auto light = weights.begin() + static_cast<std::int64_t>(share * std::ssize(weights));
  std::ranges::nth_element(weights, light);
  return std::max(*light, narrowest_bucket);
}

Dijkstra::Dijkstra(const Network& network, double bucket_width, const Monitor& monitor)
    : network_(network),
      monitor_(monitor),
      bucket_width_(bucket_width),
      length_(network.node_count(), infinity),
      reached_(length_.size() + 1) {}

void Dijkstra::clear() {
  for (const Node node : reached()) length_[node] = infinity;
  for (; occupied_ != 0; occupied_ &= occupied_ - 1) ring_[std::countr_zero(occupied_)].clear();
  heap_.clear();
  reached_count_ = 0;
  effort_ = {};
  base_ = 0;
  inverse_width_ = 1 / bucket_width_;
  current_ = 0;
}

inline void Dijkstra::push(const Entry& entry) {
  const double place = position(entry.length);
  if (place < static_cast<double>(current_ + ring_size)) {
    const auto slot = static_cast<std::int64_t>(place) & (ring_size - 1);
    ring_[slot].push_back(entry);
    occupied_ |= std::uint64_t{1} << slot;
  } else {
    heap_.push_back(entry);
    std::ranges::push_heap(heap_, std::greater<>());
    ++effort_.heaped;
  }
}

void Dijkstra::take_offers(std::size_t count) {
  std::size_t reached_count = reached_count_;
  std::int64_t taken = 0;
  for (const Entry offer : std::span(offers_).first(count)) {
    const double known = length_[offer.node];
    if (offer.length >= known) continue;
    length_[offer.node] = offer.length;
    reached_[reached_count] = offer.node;
    reached_count += known > apsp::cap<double> ? 1 : 0;
    push(offer);
    ++taken;
  }
  reached_count_ = reached_count;
  effort_.queued += static_cast<double>(taken);
}

void Dijkstra::scan(std::span<const Entry> entries) {
  // The longer that offers wait, the more of them are made to one node.
  constexpr std::size_t most_waiting = 64;
  const std::int64_t* first_arc = network_.first_arc.data();
  const Node* heads = network_.heads.data();
  const double* weights = network_.weights.data();
  const double* lengths = length_.data();
  std::size_t waiting = 0;
  std::int64_t scans = 0;
  std::int64_t arcs = 0;

  for (const auto [length, tail] : entries) {
    if (length > lengths[tail]) continue;
    const std::int64_t first = first_arc[tail];
    const std::int64_t last = first_arc[tail + 1];
    ++scans;
    arcs += last - first;
    if (waiting + (last - first) > offers_.size()) offers_.resize(most_waiting + (last - first));
    // Whether an arc is a shorter way cannot be predicted. So each is written down as an offer, and
    // the comparison only decides whether the next one overwrites it.
    Entry* offers = offers_.data();
    for (std::int64_t arc = first; arc < last; ++arc) {
      const Node head = heads[arc];
      const double through = std::min(length + weights[arc], apsp::cap<double>);
      offers[waiting] = {through, head};
      waiting += through < lengths[head] ? 1 : 0;
    }
    if (waiting >= most_waiting) take_offers(std::exchange(waiting, 0));
  }
  take_offers(waiting);
  effort_.scans += static_cast<double>(scans);
  effort_.arcs += static_cast<double>(arcs);
}

void Dijkstra::empty_bucket() {
  const std::int64_t slot = current_ & (ring_size - 1);
  while (!ring_[slot].empty()) {
    throw_if_stopped(monitor_);
    round_.clear();
    round_.swap(ring_[slot]);
    scan(round_);
    ++effort_.buckets;
    const bool wasteful = effort_.scans > 3 * static_cast<double>(reached_count_);
    if (wasteful && inverse_width_ < 1 / narrowest_bucket) give_up_buckets();
  }
  occupied_ &= ~(std::uint64_t{1} << slot);
}

void Dijkstra::give_up_buckets() {
  for (std::vector<Entry>& bucket : ring_) {
    heap_.insert(heap_.end(), bucket.begin(), bucket.end());
    bucket.clear();
  }
  std::ranges::make_heap(heap_, std::greater<>());
  occupied_ = 0;
  inverse_width_ = 1 / narrowest_bucket;
}

bool Dijkstra::advance() {
  if (occupied_ != 0) {
    current_ += std::countr_zero(std::rotr(occupied_, static_cast<int>(current_ % ring_size)));
  } else if (!heap_.empty()) {
    base_ = heap_.front().length;
    current_ = 0;
  } else {
    return false;
  }
  while (!heap_.empty() &&
         position(heap_.front().length) < static_cast<double>(current_ + ring_size)) {
    std::ranges::pop_heap(heap_, std::greater<>());
    push(heap_.back());
    heap_.pop_back();
  }
  return true;
}

void Dijkstra::search(Node origin, std::span<const Node> goals, double radius) {
  clear();
  length_[origin] = 0;
  reached_[reached_count_++] = origin;
  push({0, origin});

  const auto is_settled = [&](double length) {
    return position(length) < static_cast<double>(current_);
  };
  const double last_worth_scanning = radius - network_.lightest;
  std::size_t settled_goals = 0;
  while (advance() && !is_settled(last_worth_scanning)) {
    while (settled_goals < goals.size() && is_settled(length_[goals[settled_goals]])) {
      if (++settled_goals == goals.size()) return;
    }
    empty_bucket();
  }
}

}  // namespace runnel::detail::search
