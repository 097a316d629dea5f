#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "paths/search/network.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::search {

/// What a search did, from which its time can be told.
struct Effort {
  double scans = 0;    ///< Times that a node's arcs were followed.
  double arcs = 0;     ///< Arcs followed.
  double queued = 0;   ///< Arcs that were a shorter way.
  double heaped = 0;   ///< Of those, the ones that had to wait in the heap.
  double buckets = 0;  ///< Buckets emptied.

  void add(const Effort& other, double times) {
    scans += other.scans * times;
    arcs += other.arcs * times;
    queued += other.queued * times;
    heaped += other.heaped * times;
    buckets += other.buckets * times;
  }
};

/// A width of bucket that suits the network's weights.
[[nodiscard]] double bucket_width_for(const Network& network);

/// Searches from one node at a time. A search costs only as much as it reaches.
class Dijkstra {
 public:
  static constexpr int bytes_a_node = 16;

  Dijkstra(const Network& network, double bucket_width, const Monitor& monitor);

  /// Stops when all `goals`, if there are any, are settled, or else everything within `radius` is.
  /// Other nodes may be left with too long a length. Lengths are cut off at cap<double>.
  void search(Node origin, std::span<const Node> goals, double radius);

  /// Infinite for a node that was not reached.
  [[nodiscard]] double length(Node node) const { return length_[node]; }
  [[nodiscard]] std::span<const Node> reached() const { return {reached_.data(), reached_count_}; }
  [[nodiscard]] const Effort& effort() const { return effort_; }

 private:
  static constexpr int ring_size = 64;

  struct Entry {
    double length;
    Node node;
    bool operator>(const Entry& other) const { return length > other.length; }
  };

  /// The number of the bucket that a length belongs in, before rounding down.
  [[nodiscard]] double position(double length) const { return (length - base_) * inverse_width_; }

  void clear();
  void push(const Entry& entry);
  void empty_bucket();
  void scan(std::span<const Entry> entries);
  void take_offers(std::size_t count);
  void give_up_buckets();
  /// Moves on to the next bucket that is not empty, if there is one.
  bool advance();

  const Network& network_;
  const Monitor& monitor_;
  double bucket_width_;

  std::vector<double> length_;
  std::vector<Node> reached_;
  std::size_t reached_count_ = 0;
  Effort effort_;

  double base_ = 0;
  double inverse_width_ = 0;
  std::int64_t current_ = 0;
  std::array<std::vector<Entry>, ring_size> ring_;
  std::uint64_t occupied_ = 0;  ///< A bit for each bucket of the ring.
  std::vector<Entry> heap_;     ///< What lies beyond the ring.
  std::vector<Entry> round_;
  std::vector<Entry> offers_;  ///< Shorter ways that scans have found, not yet recorded.
};

}  // namespace runnel::detail::search
